"""Say which model produced an output."""

from project.lab.views.text import paragraph
from project.models.seam import Bundle


def bundle_text(bundle: Bundle) -> str:
    return paragraph(who_spoke(bundle))


def who_spoke(bundle: Bundle) -> str:
    if bundle.notice:
        return bundle.notice
    if bundle.provider == "mcp":
        return "An MCP client plays the model. The lab does not see its calls or their cost."
    cap = f"output cap {bundle.max_output_tokens}"
    return f"Bundle: {bundle}, {bundle.api} at {bundle.base_url}, {cap}"
