"""Say which model produced an output."""

from project.models.seam import STAND_IN_NOTICE, Bundle
from project.views.text import paragraph


def bundle_text(bundle: Bundle) -> str:
    if bundle.stand_in:
        return paragraph(STAND_IN_NOTICE)
    cap = f"output cap {bundle.max_output_tokens}"
    return paragraph(f"Bundle: {bundle}, {bundle.api} at {bundle.base_url}, {cap}")
