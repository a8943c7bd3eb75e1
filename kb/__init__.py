"""The Oxigraph store: its generations, its sources and the queries over it."""
