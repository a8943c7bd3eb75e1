"""Rewrites gold documents as other people write, so that the model learns no one corpus's habits."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from random import Random

from lodlink.core.document import Expansion
from lodlink.documents.gold import Gold

Edit = tuple[int, int, str]

_TOKENISED = re.compile(r" [.,] ")
_NEEDLESS_SPACE = re.compile(r""" (?=[.,;:!?%)](?:\s|$)|'s\b|n't\b|' )|(?<=[($]) """)
_QUOTED = re.compile(r'"( )[^"]*?( )"')
_SENTENCE_BREAK = re.compile(r'(?<=[a-z] [."])\n')
_LINE = r"\S.*?(?:(?<=\w{3}[.!?।])(?= )|$|(?=\n))"
_POST_CHARACTERS = (40, 220)


def edited(gold: Gold, edits: Iterable[Edit]) -> Gold:
    """Apply replacements that do not overlap, and move the spans along."""
    edits, text = sorted(set(edits)), gold.document.text
    ends = [end for _, end, _ in edits]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]
    pieces = [text[before:start] + new for before, (start, _, new) in zip([0, *ends], edits, strict=False)]
    text = "".join(pieces) + text[ends[-1] if ends else 0 :]

    def moved(start: int, end: int) -> tuple[int, int]:
        return start + shifts[bisect_right(ends, start)], end + shifts[bisect_right(ends, end)]

    spans = [moved(mention.start, mention.end) for mention in gold.document.mentions]
    mentions = tuple(
        mention._replace(start=start, end=end, text=text[start:end])
        for mention, (start, end) in zip(gold.document.mentions, spans, strict=True)
    )
    document = gold.document._replace(text=text, mentions=mentions)
    return gold._replace(document=document, ignored=tuple(moved(*span) for span in gold.ignored))


def detokenised(gold: Gold) -> Gold:
    """Close up the spaces that a tokeniser put around punctuation, and run sentences into paragraphs."""
    text = gold.document.text
    if not _TOKENISED.search(text) and " .\n" not in text:
        return gold
    edits = [(*match.span(), "") for match in _NEEDLESS_SPACE.finditer(text)]
    edits += [(*match.span(group), "") for match in _QUOTED.finditer(text) for group in (1, 2)]
    edits += [(*match.span(), " ") for match in _SENTENCE_BREAK.finditer(text)]
    return edited(gold, edits)


def recased(gold: Gold, case: str) -> Gold:
    """Write a document in `lower`, `upper` or `title` case, where that keeps its length."""
    text = gold.document.text
    if case == "title":
        changed = re.sub(r"(?<![\w'/.#@])[^\W\d]", lambda match: match[0].upper(), text)
    else:
        changed = getattr(text, case)()
    return (
        edited(gold._replace(document=gold.document._replace(text=changed)), [])
        if len(changed) == len(text)
        else gold
    )


def excerpt(gold: Gold, random: Random) -> Gold | None:
    """Return one sentence of a document, as a text of the length of a post."""
    shortest, longest = _POST_CHARACTERS
    lines = [
        match.span()
        for match in re.finditer(_LINE, gold.document.text)
        if shortest <= len(match[0]) <= longest
    ]
    if len(lines) < 3:
        return None
    start, end = random.choice(lines)
    inside = tuple(
        mention for mention in gold.document.mentions if start <= mention.start and mention.end <= end
    )
    part = gold._replace(
        document=gold.document._replace(mentions=inside),
        ignored=tuple(span for span in gold.ignored if start <= span[0] and span[1] <= end),
    )
    return edited(part, [(0, start, ""), (end, len(gold.document.text) + 1, "")])


def with_tags(gold: Gold, random: Random) -> Gold:
    """Write some names as hashtags, and some as handles that only a biography explains."""
    edits: list[Edit] = []
    names = {}
    text, previous_end = gold.document.text, -1
    for number, mention in enumerate(gold.document.mentions):
        words, is_apart = (
            mention.text.split(),
            mention.start > previous_end and text[mention.start - 1 : mention.start] in " ",
        )
        previous_end = max(previous_end, mention.end)
        if not (is_apart and mention.text.istitle() and "".join(words).isalpha() and random.random() < 0.6):
            continue
        if len(words) > 1 and random.random() < 0.5:
            names[number] = mention.text
            tag = "@" + random.choice(
                [words[0][0] + words[-1], "Real" + words[-1], words[0] + words[-1][0], "".join(words)]
            )
            tag += random.choice(["", "", str(random.randrange(99))])
        else:
            tag = "#" + random.choice(["".join(words), "".join(words), "".join(words).lower()])
        edits.append((mention.start, mention.end, tag))
    tagged = edited(gold, edits)
    mentions = tuple(
        mention._replace(start=mention.start + 1, text=mention.text[1:])
        if mention.text[:1] in "#@"
        else mention
        for mention in tagged.document.mentions
    )
    expansions = tuple(
        Expansion("biography", mentions[n].start - 1, mentions[n].end, name) for n, name in names.items()
    )
    return tagged._replace(document=tagged.document._replace(mentions=mentions, expansions=expansions))
