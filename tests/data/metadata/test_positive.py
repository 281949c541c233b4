import pytest

from rhsac.data.metadata.positive import choose_positive_class

PAIRS = """\
Cancer|Ctl;AD|HC;non-small cell lung cancer|normal;Hepatitis C|healthy;ER+|ER-;drug|none;high|low
tumor|non-tumor;Tumor|nonTumor;affected|unaffected;responder|non-responder;R|NR;T|N;C|N;s|c;1|0
HD|control;CRC|HD;MS|HealthyControl;pre-eclampsia|normotensive;case|reference;Positive|Negative
cancer|polyp;metastasis|primary tumor;1:DECEASED|0:LIVING;mutant|wild type;yes|no;True|False
non-Hodgkin lymphoma|reactive;cancer|cancer-free;after|before;HCC|NAT;infected|uninfected
low grade glioma|normal brain;early stage|Ctrl;Vitamin C|placebo;PD|CON;HPV- tumour|normal"""


@pytest.mark.parametrize("pair", PAIRS.replace("\n", ";").split(";"))
def test_the_control_is_never_the_positive_class(pair):
    case, control = pair.split("|")
    assert choose_positive_class([case, control]) == choose_positive_class([control, case]) == case


def test_classes_need_not_be_text():
    assert choose_positive_class([0, 10, 2]) == 10
    assert choose_positive_class([True, False]) is True
