"""Trained models of the sentiment toward a target, which is a mention in its sentence."""

LANGUAGES = ("en", "de", "bg", "hi")
"""The languages that the models were trained on. The fast model's file numbers them in this order."""
