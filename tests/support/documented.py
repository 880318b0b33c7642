"""The example in each section of docs/dimensions.md."""

import re

from tests.support.samples import ROOT

_PAGE = (ROOT / "docs/dimensions.md").read_text()
DOCUMENTED = dict(re.findall(r"^## ([\w ]+)\n(?:(?!^## ).)*?```yaml\n(.*?)```", _PAGE, re.M | re.S))
