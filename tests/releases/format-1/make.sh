#!/bin/sh
# Writes the fixtures into the current folder, which holds inputs/, with the `lodlink` on the PATH.
set -eu
export LODLINK_KB="$PWD/kb"

lodlink load --language en inputs/entities.ttl inputs/suppliers.trig inputs/pairCounts.tsv inputs/lexicon.tsv
python -c 'import sys, lodlink; lodlink.Lodlink().update(sys.stdin.read())' < inputs/update.ru
lodlink annotate --keep --language en --format json inputs/documents.jsonl > /dev/null
lodlink documents publish public
lodlink export export.nq.gz

python - > gold.jsonl <<'END'
import itertools, json
firms = {"Acme Widgets": "Acme", "Borealis Freight": "Borealis", "Quillon Bank": "Quillon"}
towns = {"Norhaven": "Norhaven", "Eastmere": "Eastmere"}
openings, verbs = ["On Monday ", "", "Last year the firm "], ["moved to", "left", "hired in", "grew in", "sold to"]
for opening, firm, verb, town in itertools.product(openings, firms, verbs, towns):
    text = f"{opening}{firm} {verb} {town} for a while."
    links = {firm: firms[firm], town: towns[town]}
    if (verb, town) == ("sold to", "Eastmere"):
        links[town] = "EastmereFC"
    if verb == "left":
        text += " That was the acme of its Quillon Prize."
    mentions = [
        {"start": text.index(name), "end": text.index(name) + len(name), "iri": f"http://example.org/{local}"}
        for name, local in links.items()
    ]
    print(json.dumps({"text": text, "language": "en", "mentions": mentions}))
END
lodlink train gold.jsonl -o model.npz

mkdir expected
LODLINK_MODEL=model.npz lodlink annotate --format jsonl inputs/texts.jsonl > expected/annotations.jsonl
lodlink info --json > expected/info.json
python - > expected/quads.nq <<'END'
import lodlink, pyoxigraph
generation = lodlink.Lodlink().kb.current()
print(*sorted(generation.store.dump(format=pyoxigraph.RdfFormat.N_QUADS).decode().splitlines()), sep="\n")
END
gzip -9n expected/quads.nq
# The compiled sentiment phrases hold the built-in lexicons, which are not ours to commit.
tar --create --xz --sparse --owner=0 --group=0 --numeric-owner --exclude "sentiment-*" --file kb.tar.xz kb
