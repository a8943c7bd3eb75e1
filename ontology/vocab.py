"""Namespaces and their usual prefixes."""

BASE = "https://lodlink.invalid/"
"""Minted IRIs are stored under this base and translated on their way out, so a store can change host."""

LL = f"{BASE}ontology#"

DBO = "http://dbpedia.org/ontology/"
DBP = "http://dbpedia.org/property/"
DBR = "http://dbpedia.org/resource/"
DCT = "http://purl.org/dc/terms/"
FOAF = "http://xmlns.com/foaf/0.1/"
ITSRDF = "http://www.w3.org/2005/11/its/rdf#"
LEXINFO = "http://www.lexinfo.net/ontology/3.0/lexinfo#"
LIME = "http://www.w3.org/ns/lemon/lime#"
MARL = "http://www.gsi.upm.es/ontologies/marl/ns#"
NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
ONTOLEX = "http://www.w3.org/ns/lemon/ontolex#"
OWL = "http://www.w3.org/2002/07/owl#"
PROV = "http://www.w3.org/ns/prov#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SCHEMA = "http://schema.org/"
SD = "http://www.w3.org/ns/sparql-service-description#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
VOID = "http://rdfs.org/ns/void#"
XSD = "http://www.w3.org/2001/XMLSchema#"

PREFIXES = {
    "dbo": DBO,
    "dbp": DBP,
    "dbr": DBR,
    "dct": DCT,
    "foaf": FOAF,
    "itsrdf": ITSRDF,
    "lexinfo": LEXINFO,
    "lime": LIME,
    "ll": LL,
    "marl": MARL,
    "nif": NIF,
    "ontolex": ONTOLEX,
    "owl": OWL,
    "prov": PROV,
    "rdf": RDF,
    "rdfs": RDFS,
    "schema": SCHEMA,
    "sd": SD,
    "skos": SKOS,
    "void": VOID,
    "xsd": XSD,
}
