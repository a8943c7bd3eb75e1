"""Reading and writing NIF, the RDF format for annotated text."""
