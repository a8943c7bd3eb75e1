"""Makes gold corpora that follow different conventions fit to train on together."""

from lodlink.core.compiled import Array
from lodlink.core.document import Mention
from lodlink.core.hashing import ABSENT, find_all
from lodlink.core.tokens import IN_TAG, LOWER, NUMBER, code_points, tokenize
from lodlink.documents.gold import Gold
from lodlink.linker.index.layout import LOWER_CASE
from lodlink.linker.index.reader import Index
from lodlink.linker.mentions.spot import ENGLISH
from lodlink.linker.mentions.spotter import find_spots
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, load_language
from lodlink.linker.text.passage import prepare
from lodlink.linker.text.tokenizing import tokenize_document
from lodlink.linker.text.windows import token_spans

_CANDIDATES_SEARCHED = 12
# `lower_share` from which a word is mostly written in lower case.
_MOSTLY_LOWER = 5
# A plain name is linked this often, this share of them to one entity, and in this share of its uses.
_WELL_LINKED, _DOMINANT, _LINKED_SHARE = 6, 0.7, 0.05
# A name that is linked this often is no NIL, whichever entity it means.
_OFTEN_LINKED = 100


def conform(gold: Gold, index: Index) -> Gold:
    """Return gold that has a language and spans, and links names only."""
    document, tokens = tokenize_document(gold.document._replace(expansions=()))
    gold, language = gold._replace(document=document), load_language(document.language or DEFAULT_LANGUAGE)
    spots = find_spots(prepare(code_points(document.text), tokens, language), index)
    if gold.entities is not None:
        return _with_spans(gold, spots, index)
    return _without_doubtful(_names_only(gold, tokens, index), spots, index)


def _without_doubtful(gold: Gold, spots: Array, index: Index) -> Gold:
    """Leave out a NIL, or the lack of a mark, where the name plainly has one meaning.

    Corpora were labelled against older knowledge bases, and annotators of posts skip much. A model that
    took them at their word would learn not to link "EU".
    """
    keys, names = gold.document.mentions, index.names
    nils = {(key.start, key.end) for key in keys if key.iri is None}
    doubtful = set()
    for spot in spots[(spots["rows"][:, ENGLISH] != ABSENT) & (spots["capital_linked"] >= _WELL_LINKED)]:
        start, end = int(spot["start"]), int(spot["end"])
        best = names.entries[names.rows[spot["rows"][ENGLISH]]["start"]]
        is_dominant = best["count"] >= _DOMINANT * spot["capital_linked"]
        if best["case"] == LOWER_CASE or not (is_dominant or spot["capital_linked"] >= _OFTEN_LINKED):
            continue
        is_unmarked = not any(key.start < end and start < key.end for key in keys)
        is_name = is_dominant and best["count"] > _LINKED_SHARE * best["seen"] and best["coarse"] > 0
        is_written_so = spot["case"] != LOWER_CASE or gold.document.text[start - 1] in "#@"
        if (start, end) in nils or (is_unmarked and is_name and is_written_so):
            doubtful.add((start, end))
    kept = tuple(key for key in keys if key.iri or (key.start, key.end) not in doubtful)
    return gold._replace(
        document=gold.document._replace(mentions=kept), ignored=(*gold.ignored, *sorted(doubtful))
    )


def _names_only(gold: Gold, tokens: Array, index: Index) -> Gold:
    """Drop links on numbers and common nouns, which some corpora have."""
    shares = index.usage["lower_share"][find_all(index.usage_table, tokens["word"].copy())]
    is_plain = (tokens["shape"] == NUMBER) | ((tokens["shape"] == LOWER) & (shares >= _MOSTLY_LOWER))
    spans = token_spans(tokens, [(key.start, key.end) for key in gold.document.mentions]).tolist()
    kept, ignored = [], list(gold.ignored)
    for key, (first, last) in zip(gold.document.mentions, spans, strict=True):
        if first > last or tokens[first]["shape"] == NUMBER:
            continue
        if not is_plain[first : last + 1].all():
            kept.append(key)
        elif first < last or tokens[first]["flags"] & IN_TAG:
            ignored.append((key.start, key.end))
    return gold._replace(document=gold.document._replace(mentions=tuple(kept)), ignored=tuple(ignored))


def _with_spans(gold: Gold, spots: Array, index: Index) -> Gold:
    """Where gold has entities but no spans, an entity's mention is the longest spot that names it."""
    names, mentions, text = index.names, [], gold.document.text
    for iri in gold.entities or ():
        naming = [
            (int(spot["start"]), int(spot["end"]))
            for spot in spots
            for start, length in names.rows[spot["rows"][spot["rows"] != ABSENT]].tolist()
            if index.number(iri)
            in names.entries["entity"][start : start + min(length, _CANDIDATES_SEARCHED)].tolist()
        ]
        if naming:
            start, end = max(naming, key=lambda span: span[1] - span[0])
            mentions.append(Mention(start, end, text[start:end], iri))
    ignored: list[tuple[int, int]] = []
    if len(mentions) < len(gold.entities or ()):
        # A missing entity's name is somewhere among the words that no dictionary has.
        tokens = tokenize(text)
        words = load_language(gold.document.language or "").dictionary.look_up(tokens)
        unknown = tokens[(words["lower_lemma"] == 0) & (tokens["shape"] < NUMBER)]
        ignored = [
            (start, end)
            for start, end in unknown[["start", "end"]].tolist()
            if not any(mention.start < end and start < mention.end for mention in mentions)
        ]
    return Gold(gold.document._replace(mentions=tuple(sorted(mentions))), tuple(ignored), None)
