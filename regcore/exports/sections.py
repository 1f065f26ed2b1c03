"""The one list of sections behind the HTML report and the workbook."""

import pandas as pd

from regcore.design.choices import require
from regcore.explain.effects import rank_features
from regcore.explain.settings import settings_of
from regcore.exports.blocks import Section, TextTable
from regcore.exports.data_sections import data_blocks, omission_blocks, omissions
from regcore.exports.fit_sections import coefficient_blocks, summary_blocks, word_blocks
from regcore.fitting import Fit


def sections(fit: Fit, *, threshold: float = 0.5) -> list[Section]:
    """The answer first, then the detail. A section with nothing to say is left out."""
    require(0 <= threshold <= 1, "threshold", threshold, "from 0 to 1")
    left_out = omissions(fit)
    settings = pd.Series(settings_of(fit, threshold), name="Choice").rename_axis("Setting").to_frame()
    contents = {
        "Summary": summary_blocks(fit, threshold, left_out),
        "The model in words": word_blocks(fit, rank_features(fit)),
        "Coefficients": coefficient_blocks(fit),
        "The data": data_blocks(fit),
        "Rows left out": omission_blocks(left_out),
        "Settings": [TextTable(settings, prose=True)],
    }
    return [Section(title, blocks) for title, source in contents.items() if (blocks := list(source))]
