"""The SPARQL protocol and the Graph Store Protocol."""
