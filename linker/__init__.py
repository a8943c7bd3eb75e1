"""Entity linking, after YODIE.

A document goes through `text/`, `mentions/` and `ranking/`, in that order. `linker.py` runs those steps over
an `index/` with a trained model, which `training/` makes and `evaluation/` measures.
"""
