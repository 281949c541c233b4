"""Choice of the positive class from the class names."""

import re
from collections.abc import Iterable
from typing import Any

from rhsac.data.core.strings import make_word_set, normalize_heading, split_words

_CONTROL_WORDS = make_word_set(
    "control controls ctrl ctrls ctl ctls ctr cntl cntrl normal normals healthy benign adjacent "
    "untreated wt wildtype wild vehicle sham mock placebo unaffected normotensive nontumor "
    "nontumour noncancer noncancerous paracancerous peritumoral"
)
# These rank below the words, since HD, for one, is also a disease.
_CONTROL_ACRONYMS = make_word_set(
    "hc hcs nc hd hv hs cn con cont ct nat nt nl norm nor ref veh dmso"
)
_ABSENCE_WORDS = make_word_set(
    "no non not never without free none neg negative false absent other others reference "
    "baseline pre before low early primary alive living naive na\u00efve"
)
_CONTROL_INITIALS = ("c", "h", "n", "0")  # the least certain first: C may be cancer
_DISEASE = re.compile(
    r"\b(cases?|patients?|diseased?|cancers?|tumou?rs?|malignant|metasta\w+|\w{3,}(oma|itis))\b"
)
_DISEASE_WITH_ABSENCE_WORD = r"\b(non (small|hodgkin|alcoholic|muscle)|triple negative|pre eclam)"


def choose_positive_class(classes: Iterable[Any]) -> Any:
    """Return the class least like a control; of several, the last in sorted order."""
    labels = list(dict.fromkeys(classes))
    class_keys = {normalize_heading(str(label)) for label in labels}
    return max(labels, key=lambda label: (-_score_as_control(str(label), class_keys), label))


def is_control_name(name: str) -> bool:
    """Return whether ``name`` has no digit and denotes controls, as "Healthy" and "none" do."""
    return not re.search(r"\d", name) and _score_as_control(name, set()) >= 1


def _score_as_control(name: str, class_keys: set[str]) -> float:
    """Score from -1 (a disease) to 4 (a control). ``class_keys`` are all the normalised names."""
    key = normalize_heading(name)
    phrase = " ".join(split_words(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", name)))
    words = set(re.sub(_DISEASE_WITH_ABSENCE_WORD, "", phrase).split())
    if words & _CONTROL_WORDS:
        return 4
    negation = re.fullmatch("(?:non|not|no|un|n)(.+)", key)
    if (negation and negation[1] in class_keys) or name.endswith(("-", "\u2212")):
        return 3
    if words & _ABSENCE_WORDS or key in _CONTROL_ACRONYMS:
        return 2
    if key in _CONTROL_INITIALS:
        return 1 + _CONTROL_INITIALS.index(key) / 10
    return -1 if _DISEASE.search(phrase) else 0
