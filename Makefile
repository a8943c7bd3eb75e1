PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve test test-quick lint model deep-model fast-model

serve: .venv/product
	$(BIN)/lodlink serve

test: .venv/test
	$(BIN)/pytest

# Each layer, without browsers, production servers or training.
QUICK := documents ontology linker releases core/test_files.py kb/test_load.py kb/test_sources.py \
	kb/test_knowledge_base.py kb/sparql/test_engine.py lexicon_rdf/test_merge.py lexicon_rdf/test_sentiment.py \
	lodlink/test_api.py lodlink/test_keeping.py server/test_annotate.py server/web/test_reconcile.py cli/test_main.py
test-quick: .venv/test
	$(BIN)/pytest $(addprefix tests/,$(QUICK))

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The shipped model. KB is a folder into which the reference knowledge base has been loaded.
CORPORA ?= ../shared/data/corpora
model: .venv/product
	$(BIN)/lodlink train --kb $(KB) -o linker/model.npz --partial $(CORPORA)/train/wned-wiki.jsonl.gz \
		$(addprefix $(CORPORA)/train/,$(addsuffix .jsonl.gz,aida-train yodie-train brian neel2014-train)) \
		$(addprefix $(CORPORA)/dev/,$(addsuffix .jsonl.gz,news100-de slavicner-bg qald9-hi))

# The shipped sentiment models. The fast one learns from the deep one.
OPINIONS ?= ../shared/data/opinions
TRAIN_SENTIMENT := OPENBLAS_NUM_THREADS=1 $(BIN)/python -m lodlink.lexicon_rdf.sentiment.training
deep-model: .venv/test
	$(TRAIN_SENTIMENT) deep $(OPINIONS)

UNLABELLED := aida-train brian gum-train neel2016-train yodie-train partial/cweb partial/wikipedia-de \
	$(addprefix spans/,btb-bg btc-train germeval hiner-hi ilner-hi-train tweebank-train uner-ewt-train \
	wikiann-bg-train wikineural-de wnut17-train worldwide-news)
fast-model: .venv/test
	$(TRAIN_SENTIMENT) fast $(OPINIONS) $(UNLABELLED:%=$(CORPORA)/train/%.jsonl.gz)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test .venv/lint: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
