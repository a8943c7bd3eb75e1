# The HTTP API. server/openapi.py serves it as /openapi.json, and adds the version and the server's address.
# tests/server/web/test_openapi.py holds it against the code.
#
# Where OpenAPI has no $ref for a shared part, its first use has a YAML anchor (&name), and later ones say *name.
openapi: 3.1.0
info:
  title: lodlink
  version: set when served
  description: >-
    Entity linking, sentiment and Linked Data. Offsets count code points. A failure is one line of text, or a JSON
    object for a caller that prefers JSON. A server on loopback refuses the pages of other sites and unknown host
    names with 403, unless LODLINK_ALLOWED_ORIGINS and LODLINK_ALLOWED_HOSTS list them.
  license: {name: Apache-2.0, identifier: Apache-2.0}

# The token is optional, unless an operation says otherwise. With it, private documents are read too.
security: [{}, {token: []}]

paths:
  # Annotation

  /annotate:
    parameters:
      - name: text
        in: query
        description: The text. Or send it as the body, whose Content-Type then gives its format.
        schema: &string {type: string}
        example: Angela Merkel visited Paris.
      - name: input
        in: query
        description: "The input, in the format that informat gives. Short: i."
        schema: *string
      - name: informat
        in: query
        description: "The input's format. Default: by Content-Type, else turtle. Short: f."
        schema:
          type: string
          enum: [text, lines, html, jsonl, json, csv, turtle, ntriples, nquads, trig, jsonld, rdfxml, gate]
      - name: intype
        in: query
        description: "With url, the input is a page's address, if the server allows that. Short: t."
        schema: {type: string, enum: [direct, url]}
      - name: outformat
        in: query
        description: "The reply's format. Default: by Accept, else turtle. Also: o, format."
        schema: {type: string, enum: [turtle, ntriples, jsonld, rdfxml, json, jsonl, csv, html, text]}
        example: json
      - name: urischeme
        in: query
        description: "How NIF output names its spans. Short: u."
        schema: {type: string, enum: [RFC5147String, OffsetBasedString, CStringInst]}
      - {name: prefix, in: query, description: "What the IRIs of NIF output begin with. Short: p.", schema: *string}
      - name: language
        in: query
        description: "A code such as en, for texts that give none. Default: detected."
        schema: *string
      - name: confidence
        in: query
        description: The least probability of a link.
        schema: &probability {type: number, minimum: 0, maximum: 1}
      - {name: types, in: query, description: "Keep only these classes, such as Person,Place.", schema: *string}
      - name: candidates
        in: query
        description: How many candidates to list on each mention.
        schema: {type: integer, minimum: 0, maximum: 50}
        example: 3
      - name: nil
        in: query
        description: Also mark names that the knowledge base lacks.
        schema: &boolean {type: boolean}
      - {name: concepts, in: query, description: "Also link common nouns, such as inflation.", schema: *boolean}
      - {name: respot, in: query, description: "Find mentions anew, even where the input gives spans.", schema: *boolean}
      - {name: sentiment, in: query, description: Give opinions., schema: {type: boolean, default: true}}
      - name: sentiment_model
        in: query
        description: The model that scores mentions. `deep` is more accurate, far slower, and needs an extra.
        schema: {type: string, enum: [fast, deep]}
      - {name: opinion_words, in: query, description: List the words behind each opinion., schema: *boolean}
      - {name: text_column, in: query, description: The CSV column or JSON key that holds the text., schema: *string}
      - name: rows
        in: query
        description: What a row of CSV output is.
        schema: {type: string, enum: [document, mention]}
      - {name: keep, in: query, description: Also store the documents. Needs POST and the token., schema: *boolean}
      - name: collection
        in: query
        description: With keep, store the documents under COLLECTION/ID, apart from others.
        schema: *string
      - {name: replace, in: query, description: "With keep, let another text take a kept id.", schema: *boolean}
    get:
      tags: [Annotation]
      summary: Link and score a short text
      responses:
        "200": {$ref: "#/components/responses/Annotated"}
        <<: &failures
          "408": {$ref: "#/components/responses/TooSlow"}
          4XX: {$ref: "#/components/responses/Refused"}
          "503": {$ref: "#/components/responses/Busy"}
    post:
      tags: [Annotation]
      summary: Link and score a text, HTML, NIF, JSON or CSV
      requestBody:
        content:
          text/plain: {schema: *string, example: Angela Merkel visited Paris.}
          text/html: {}
          text/csv: {}
          application/json: {schema: {type: [object, array]}}
          application/jsonl: {}
          <<: &rdf
            text/turtle: {}
            application/n-triples: {}
            application/ld+json: {}
            application/rdf+xml: {}
          application/x-www-form-urlencoded:
            schema: &parameters-as-form
              type: object
              description: Any of the query parameters, as the fields of a form.
              additionalProperties: *string
            example: {text: Angela Merkel visited Paris., outformat: json}
      responses:
        "200": {$ref: "#/components/responses/Annotated"}
        "409":
          description: Another text is kept under one of the ids, so nothing was stored. Give collection or replace.
          content: &error
            text/plain: {}
            text/html: {}
            application/json: {schema: {$ref: "#/components/schemas/Error"}}
        <<: *failures

  # DBpedia Spotlight's API

  /rest/{action}: &spotlight
    parameters:
      - &spotlight-action
        name: action
        in: path
        required: true
        schema: {type: string, enum: [annotate, disambiguate, spot, candidates]}
        example: annotate
    get:
      tags: [Spotlight]
      summary: Answer as DBpedia Spotlight does
      parameters: &spotlight-parameters
        - name: text
          in: query
          description: The text or, for disambiguate, XML that marks its names.
          schema: *string
          example: Angela Merkel visited Paris.
        - {name: url, in: query, description: "A page in place of the text, if the server allows that.", schema: *string}
        - name: confidence
          in: query
          description: The least probability of a link.
          schema: {<<: *probability, default: 0.5}
        - name: support
          in: query
          description: Keep entities with more incoming links than this.
          schema: &integer {type: integer}
        - {name: types, in: query, description: "Classes, such as DBpedia:Person,Schema:Place.", schema: *string}
        - {name: sparql, in: query, description: A SELECT query that lists entities., schema: *string}
        - name: policy
          in: query
          description: Whether types and sparql allow or deny.
          schema: {type: string, enum: [whitelist, blacklist]}
        - name: spotter
          in: query
          description: SpotXmlParser takes the names from XML.
          schema: {type: string, enum: [Default, SpotXmlParser]}
        - {name: disambiguator, in: query, schema: {type: string, enum: [Default]}}
        - {name: prefix, in: query, description: What the IRIs of NIF output begin with., schema: *string}
      responses: &spotlight-responses
        "200":
          description: In Spotlight's own shapes
          content:
            application/json: {}
            application/xml: {}
            application/xhtml+xml: {}
            text/html: {}
            text/plain: {}
            <<: *rdf
        <<: *failures
    post:
      tags: [Spotlight]
      summary: Answer as DBpedia Spotlight does, for a form
      parameters: *spotlight-parameters
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: *parameters-as-form
            example: {text: Angela Merkel visited Paris.}
      responses: *spotlight-responses

  /{language}/{action}:
    <<: *spotlight
    parameters:
      - {name: language, in: path, required: true, schema: {type: string, pattern: "^[a-z]{2}$"}, example: en}
      - *spotlight-action

  # OpenRefine

  /reconcile:
    parameters:
      - name: queries
        in: query
        description: A batch of queries, as JSON.
        schema: *string
        example: '{"q0": {"query": "Lisbon", "type": "City"}}'
      - {name: extend, in: query, description: "Entities and the properties wanted of them, as JSON.", schema: *string}
    get: &reconcile
      tags: [OpenRefine]
      summary: Reconcile names, or extend entities. With neither, give the manifest
      responses:
        "200":
          description: As the Reconciliation Service API 0.2 defines
          content: {application/json: {schema: {type: object}}}
        <<: *failures
    post:
      <<: *reconcile
      requestBody: &form
        content: {application/x-www-form-urlencoded: {schema: *parameters-as-form}}

  /reconcile/suggest/{kind}:
    get:
      tags: [OpenRefine]
      summary: Complete a name
      parameters:
        - {name: kind, in: path, required: true, schema: {type: string, enum: [entity, type, property]}, example: entity}
        - {name: prefix, in: query, description: What the user has typed., schema: *string, example: Lisb}
        - {name: cursor, in: query, description: How many suggestions to skip., schema: *integer}
      responses:
        "200":
          description: Ten suggestions at most
          content:
            application/json:
              schema:
                type: object
                required: [result]
                properties:
                  result: &named-things {type: array, items: {$ref: "#/components/schemas/Named"}}
        <<: *failures

  /reconcile/properties:
    get:
      tags: [OpenRefine]
      summary: Propose properties by which to extend entities of a type
      parameters:
        - {name: type, in: query, description: A class., schema: *string, example: City}
        - {name: limit, in: query, description: The most to list., schema: *integer}
      responses:
        "200":
          description: The most used first
          content:
            application/json:
              schema: {type: object, required: [type, properties], properties: {type: *string, properties: *named-things}}
        <<: *failures

  /reconcile/preview:
    get:
      tags: [OpenRefine]
      summary: Show an entity on a card, for a frame
      parameters: [$ref: "#/components/parameters/EntityId"]
      responses: &page
        "200": {$ref: "#/components/responses/Page"}
        <<: *failures

  /reconcile/view:
    get:
      tags: [OpenRefine]
      summary: Go to an entity's page
      parameters: [$ref: "#/components/parameters/EntityId"]
      responses: &redirect
        "303": {$ref: "#/components/responses/SeeOther"}
        <<: *failures

  # SPARQL and the Graph Store Protocol

  /sparql:
    get:
      tags: [Store]
      summary: Answer a query. Without one, describe the service or send a browser to the editor
      parameters:
        - name: query
          in: query
          description: A SPARQL 1.1 query.
          schema: *string
          example: "SELECT ?class { dbr:Berlin a ?class }"
        - name: default-graph-uri
          in: query
          description: The graphs that make the default graph.
          schema: &strings {type: array, items: *string}
        - {name: named-graph-uri, in: query, description: The named graphs., schema: *strings}
        - $ref: "#/components/parameters/AnyFormat"
      responses:
        "200": {$ref: "#/components/responses/QueryResult"}
        <<: *redirect
    post:
      tags: [Store]
      summary: Answer a query, or apply an update, which needs the token
      requestBody:
        content:
          application/sparql-query: {schema: *string}
          application/sparql-update: {schema: *string}
          application/x-www-form-urlencoded:
            schema:
              type: object
              description: Either a query or an update, each with its own graphs.
              properties:
                query: *string
                default-graph-uri: *strings
                named-graph-uri: *strings
                format: *string
                update: *string
                using-graph-uri: *strings
                using-named-graph-uri: *strings
            example: {query: "SELECT ?class { dbr:Berlin a ?class }"}
      responses:
        "200": {$ref: "#/components/responses/QueryResult"}
        <<: &done
          "204": {description: "Done, and on disk"}
          <<: *failures

  /store: &graph-store
    parameters:
      - {name: graph, in: query, description: A graph's IRI., schema: *string}
      - {name: default, in: query, description: Names the default graph. It needs no value., schema: *string}
    get:
      tags: [Store]
      summary: Read a graph
      parameters: [$ref: "#/components/parameters/AnyFormat"]
      responses:
        "200": {description: The graph, content: *rdf}
        <<: *redirect
    put: &write-graph
      tags: [Store]
      summary: Replace a graph
      security: &owner [token: []]
      requestBody: {content: *rdf}
      responses:
        "201": {description: The graph is new, headers: {Location: {schema: *string}}}
        <<: *done
    post:
      <<: *write-graph
      summary: Add to a graph, or make a new one
    delete: {tags: [Store], summary: Delete a graph, security: *owner, responses: *done}

  /store/{path}:
    <<: *graph-store
    parameters:
      - {name: path, in: path, required: true, description: The end of the graph's IRI., schema: *string, example: notes}

  # Kept documents

  /documents:
    get:
      tags: [Documents]
      summary: List the kept documents that the caller may read, a page at a time
      parameters:
        - {name: collection, in: query, description: List only the documents of this collection., schema: *string}
        - name: limit
          in: query
          description: The size of a page.
          schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}
        - {name: after, in: query, description: The last id of the page before., schema: *string}
      responses:
        "200":
          description: One page
          headers:
            Link: {description: "The next page, if there is one.", schema: *string}
          content:
            application/json:
              schema:
                type: object
                required: [documents]
                properties:
                  documents: {type: array, items: {$ref: "#/components/schemas/KeptDocument"}}
                  next: {type: [string, "null"], description: The address of the next page. Null on the last.}
        <<: *failures

  /documents/{action}:
    post:
      tags: [Documents]
      summary: Publish, unpublish or delete kept documents
      security: *owner
      parameters:
        - name: action
          in: path
          required: true
          schema: {type: string, enum: [publish, unpublish, delete]}
          example: publish
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties:
                id: {<<: *strings, description: The documents' ids.}
                collection: {type: string, description: "The collection of those ids or, without ids, all of it."}
                all: {type: boolean, description: "Every document, in place of ids."}
      responses:
        "200":
          description: How many documents
          content:
            application/json:
              schema: {type: object, required: [documents], properties: {documents: *integer}}
        <<: *failures

  /signin:
    parameters: [$ref: "#/components/parameters/Next"]
    get:
      tags: [Documents]
      summary: Ask for the token, or say whether the browser is signed in
      responses:
        "200":
          description: A form, or the answer
          content:
            text/html: {}
            application/json:
              schema: {type: object, required: [signed_in], properties: {signed_in: *boolean}}
        <<: *failures
    post:
      tags: [Documents]
      summary: Start a session, with whose cookie a browser reads private documents
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, required: [token], properties: {token: *string}}
      responses: *redirect

  /signout:
    post:
      tags: [Documents]
      summary: End the session, so that its cookie stops working
      parameters: [$ref: "#/components/parameters/Next"]
      responses: *redirect

  # Linked Data. A thing's own address answers 303 with that of its description.

  /resource/{name}:
    parameters: [$ref: "#/components/parameters/EntityName"]
    get: &dereference
      tags: [Linked Data]
      summary: Go from a DBpedia entity to its description
      parameters:
        - name: format
          in: query
          description: Overrides Accept.
          schema: {type: string, enum: [turtle, ntriples, jsonld, rdfxml, html]}
        - $ref: "#/components/parameters/PageNumber"
        - name: redirect
          in: query
          description: Describe a DBpedia redirect itself, not its target.
          schema: {type: string, enum: ["no"]}
        - {name: property, in: query, description: "In HTML, list all the values of one property.", schema: *string}
        - name: direction
          in: query
          description: List that property's incoming links.
          schema: {type: string, enum: [in]}
      responses: *redirect

  /page/{name}:
    parameters: [$ref: "#/components/parameters/EntityName"]
    get: &describe
      <<: *dereference
      summary: A DBpedia entity's page
      responses:
        "200":
          description: A description. Link headers lead to its further pages
          content: {<<: *rdf, text/html: {}}
        "304": {$ref: "#/components/responses/Unchanged"}
        <<: *redirect

  /data/{name}:
    parameters: [$ref: "#/components/parameters/EntityName"]
    get: {<<: *describe, summary: A DBpedia entity as RDF. A suffix chooses the format}

  /describe:
    parameters:
      - name: iri
        in: query
        required: true
        description: An IRI, a prefixed name or a Wikipedia address.
        schema: *string
        example: http://dbpedia.org/ontology/City
    get: {<<: *describe, summary: Describe any IRI}

  /lexicon/{name}:
    parameters:
      - &rest-of-iri
        name: name
        in: path
        required: true
        description: The rest of the IRI.
        schema: *string
        example: en/sentiment/built-in
    get: {<<: *dereference, summary: Go from a lexical entry or a lexicon to its description}

  /graph/{name}:
    parameters: [{<<: *rest-of-iri, example: published}]
    get: {<<: *dereference, summary: Go from a graph of kept documents to its description}

  /source/{name}:
    parameters: [{<<: *rest-of-iri, example: starter}]
    get: {<<: *dereference, summary: Go from a loaded source to its description}

  /model/{name}:
    parameters: [{<<: *rest-of-iri, example: 0123456789ab}]
    get: {<<: *dereference, summary: Go from a linker's model to its description}

  /document/{name}:
    parameters: [{<<: *rest-of-iri, description: The document's id., example: note-1}]
    get: {<<: *describe, summary: A kept document as NIF}
    delete: {tags: [Documents], summary: Delete a kept document, security: *owner, responses: *done}

  /ontology:
    get: {<<: *describe, summary: lodlink's own terms}

  /ontology.{suffix}:
    parameters: [$ref: "#/components/parameters/Suffix"]
    get: {<<: *describe, summary: lodlink's own terms in one format}

  /.well-known/void:
    get: {<<: *describe, summary: "The sources and their sizes, as VoID"}

  /.well-known/void.{suffix}:
    parameters: [$ref: "#/components/parameters/Suffix"]
    get: {<<: *describe, summary: VoID in one format}

  # The workbench

  /:
    get: {tags: [Workbench], summary: The page that annotates a text, responses: *page}

  /query:
    get: {tags: [Workbench], summary: The SPARQL editor, responses: *page}

  /overview:
    get:
      tags: [Workbench]
      summary: The overview of kept documents
      parameters: [$ref: "#/components/parameters/PageNumber"]
      responses:
        "304": {$ref: "#/components/responses/Unchanged"}
        <<: *page

  /search:
    get:
      tags: [Workbench]
      summary: Find entities and words
      parameters:
        - {name: q, in: query, description: "A name, its beginning, a word or an IRI.", schema: *string, example: Paris}
        - name: limit
          in: query
          description: The most entities to list.
          schema: {type: integer, minimum: 1, maximum: 100}
        - {name: format, in: query, description: Overrides Accept., schema: {type: string, enum: [json, html]}}
      responses:
        "200":
          description: The likeliest first
          content:
            text/html: {}
            application/json:
              schema:
                type: object
                required: [entities, words]
                properties:
                  entities: &entities {type: array, items: {$ref: "#/components/schemas/Entity"}}
                  words: {type: array, items: {$ref: "#/components/schemas/Word"}}
        <<: *failures

  /summaries:
    parameters:
      - name: iri
        in: query
        description: The entities' IRIs.
        schema: {<<: *strings, maxItems: 500}
        example: [http://dbpedia.org/resource/Berlin]
    get: &summaries
      tags: [Workbench]
      summary: The labels, classes and descriptions of some entities
      responses:
        "200":
          description: In the order asked for
          content:
            application/json:
              schema: {type: object, required: [entities], properties: {entities: *entities}}
        <<: *failures
    post: {<<: *summaries, requestBody: *form}

  # The server

  /health:
    get:
      tags: [Server]
      summary: Say that the server is ready
      responses:
        "200":
          description: Ready
          content:
            application/json:
              schema:
                type: object
                required: [status, version, generation, starter]
                properties: {status: *string, version: *string, generation: *integer, starter: *boolean}
        <<: *failures

  /openapi.json:
    get:
      tags: [Server]
      summary: This description
      responses:
        "200": {description: OpenAPI 3.1, content: {application/json: {schema: {type: object}}}}
        <<: *failures

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The token that `lodlink token` prints.}

  parameters:
    AnyFormat: {name: format, in: query, description: "A format's name, which overrides Accept.", schema: *string}
    EntityId: {name: id, in: query, required: true, description: An entity's identifier., schema: *string, example: Lisbon}
    EntityName: {<<: *rest-of-iri, description: The end of a DBpedia IRI., example: Berlin}
    Next: {name: next, in: query, description: A path of this server to go on to., schema: *string}
    PageNumber: {name: page, in: query, schema: {type: integer, minimum: 1}}
    Suffix:
      name: suffix
      in: path
      required: true
      schema: {type: string, enum: [ttl, nt, jsonld, rdf, html]}
      example: ttl

  responses:
    Annotated:
      description: The input with its mentions
      content:
        application/json:
          schema:
            anyOf:
              - $ref: "#/components/schemas/Document"
              - {type: array, items: {$ref: "#/components/schemas/Document"}}
        application/jsonl: {}
        text/csv: {}
        text/html: {}
        text/plain: {}
        <<: *rdf
    QueryResult:
      description: The whole result
      content:
        application/sparql-results+json: {}
        application/sparql-results+xml: {}
        text/csv: {}
        text/tab-separated-values: {}
        <<: *rdf
    Page: {description: A page, content: {text/html: {}}}
    SeeOther: {description: Go on to the address in Location, headers: {Location: {schema: *string}}}
    Unchanged: {description: The ETag in If-None-Match still holds}
    TooSlow: {description: The request's body stalled or came too slowly, content: *error}
    Refused: {description: "Malformed, not allowed, unknown, not on offer or too large", content: *error}
    Busy:
      description: A query ran out of time, or the server has no worker or memory free
      headers:
        Retry-After: {description: Seconds to wait before asking again., schema: *integer}
      content: *error

  schemas:
    Error:
      type: object
      required: [error]
      properties: {error: *string}
    Document:
      type: object
      required: [id, language, text, mentions]
      properties:
        id: &string-or-null {type: [string, "null"]}
        language: *string
        text: *string
        date: *string
        url: *string
        mentions: {type: array, items: {$ref: "#/components/schemas/Mention"}}
        opinion: {$ref: "#/components/schemas/Opinion"}
    Mention:
      type: object
      required: [start, end, text, iri, confidence, types]
      properties:
        <<: &span {start: *integer, end: *integer, text: *string}
        iri: {<<: *string-or-null, description: Null for a name that the knowledge base lacks.}
        label: {type: string, description: "The entity's name, where known."}
        wikipedia: {type: string, description: "The address of the entity's article, where known."}
        wikidata: {type: string, description: "The entity's Q-id, where known."}
        confidence: *probability
        types: &classes {<<: *strings, description: "Class IRIs with their superclasses, the most specific first."}
        opinion: {$ref: "#/components/schemas/Opinion"}
        candidates: {type: array, items: {$ref: "#/components/schemas/Candidate"}}
    Candidate:
      type: object
      required: [iri, confidence, types, support, scores]
      properties:
        iri: *string
        confidence: *probability
        types: *classes
        support: *integer
        scores: &numbers {type: object, additionalProperties: {type: number}}
    Opinion:
      type: object
      required: [polarity, label]
      properties:
        polarity: {type: number, minimum: -1, maximum: 1}
        label: {type: string, enum: [negative, neutral, positive]}
        model: {type: string, description: "What gave the opinion: `lexicon`, or a model's size and checksum."}
        words:
          type: array
          items:
            type: object
            required: [start, end, text, polarity]
            properties: {<<: *span, polarity: {type: number}}
    KeptDocument:
      type: object
      required: [id, iri, published, kept]
      properties: {id: *string, iri: *string, published: *boolean, kept: *string-or-null}
    Entity:
      type: object
      required: [iri, label, description, class, kind, page]
      properties:
        iri: *string
        label: *string
        description: *string
        class: *string
        kind: {type: string, enum: [unknown, person, country, place, team, organisation, event, work, other]}
        page: {type: string, description: The path of its page.}
    Word:
      type: object
      required: [entry, lemma, language, lexicon, lexicon_title, direction, part_of_speech, polarity, variance, sources]
      properties:
        entry: *string
        lemma: *string
        language: *string
        lexicon: *string
        lexicon_title: *string
        direction: *string
        part_of_speech: *string-or-null
        polarity: {type: number}
        variance: {type: number}
        sources: *numbers
    Named:
      type: object
      required: [id, name]
      properties: {id: *string, name: *string, description: *string}
