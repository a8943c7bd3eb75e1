PREFIX ex: <http://example.org/>
DELETE DATA { ex:Borealis rdfs:label "Borealis Frieght" } ;
INSERT DATA { ex:Borealis rdfs:label "Borealis Freight" . GRAPH ex:notes { ex:Acme ex:note "Audited" } } ;
CREATE GRAPH ex:empty
