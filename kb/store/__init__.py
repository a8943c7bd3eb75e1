"""The folder of a knowledge base: its generations, and how a write publishes the next one."""
