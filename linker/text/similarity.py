"""String similarity by edit distance, with Myers's bit-parallel algorithm."""

from lodlink.core.compiled import Array, Struct, loop


@loop
def set_pattern(masks: Array, spelling: Array, length: int) -> None:
    """Note in 128 `masks` where each letter stands in a spelling of at most 63."""
    masks[:] = 0
    for place in range(length):
        masks[spelling[place]] |= 1 << place


@loop
def similarity(masks: Array, length: int, strings: Array, place: Struct, within: bool) -> float:
    """Return 1 less the edits per letter to a string or, if `within`, to its nearest part."""
    if length == 0:
        return 0.0
    rises, falls, distance = -1, 0, length
    least = distance
    for position in range(place["start"], place["start"] + place["length"]):
        equal = masks[strings[position]]
        diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
        up, down = falls | ~(diagonal | rises), rises & diagonal
        distance += (up >> (length - 1) & 1) - (down >> (length - 1) & 1)
        least = min(least, distance)
        up = up << 1 | (0 if within else 1)
        rises, falls = down << 1 | ~(diagonal | up), up & diagonal
    return 1 - least / length if within else float(1 - distance / max(length, int(place["length"])))
