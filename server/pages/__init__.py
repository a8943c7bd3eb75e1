"""The pages that people read: the workbench, and descriptions as HTML."""
