"""Likely Serbian (ekavian) forms of Croatian words. They are guesses, for a person to review."""

import itertools
import re

# Each reflex of the old vowel yat: lijep and lep, vjera and vera, dio and deo, smijati and smejati.
_YAT = re.compile(r"(?<=[^aeiou])(?:ije(?=[^aeiou])|je|io$|ij(?=a[tn]))")
_EKAVIAN = {"ije": "e", "je": "e", "io": "eo", "ij": "ej"}
# In the ending of a verbal noun, "je" is the same in both: povjerenje, poverenje.
_ENDING = re.compile(r"(?<=[nlvb])je$")


def ekavian_forms(word: str) -> set[str]:
    """The word with one or more of its yats replaced."""
    ending = "je" if _ENDING.search(word) else ""
    stem = word.removesuffix(ending)
    pieces = _YAT.split(stem)
    choices = [(yat, _EKAVIAN[yat]) for yat in _YAT.findall(stem)]
    forms = {
        "".join(itertools.chain(*zip(pieces, [*chosen, ending], strict=True)))
        for chosen in itertools.product(*choices[:4], *[(yat,) for yat, _ in choices[4:]])
    }
    return forms - {word}
