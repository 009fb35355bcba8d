"""Keeps a link whole on its way to the page: through the redirect from `/`, and through signing in.

Browsers carry a link's fragment over redirects by themselves. Its query is ours to carry.
"""

from html import escape
from string import Template

from panel.auth import BasicLoginHandler
from panel.io.server import RootHandler

from dashboard.ui import compat
from dashboard.ui.components import read

REFUSAL = "That name and password were not accepted."


def keep_links_whole() -> None:
    """Replace Panel's handlers for `/` and for signing in, since `panel serve dashboard` has no way to name others."""
    RootHandler.redirect = _redirect_with_query
    if compat.has_stock_sign_in():
        BasicLoginHandler.get = _ask
        BasicLoginHandler.post = _answer


def _redirect_with_query(handler: RootHandler, url: str) -> None:
    request = handler.request
    if not request.path.endswith("/"):  # a bare prefix, which a relative address would replace
        url = f"{_beside(request.path)}/"
    if request.query and "?" not in url:
        url += f"?{request.query}"
    super(RootHandler, handler).redirect(url)


def _ask(handler: BasicLoginHandler, name: str = "", problem: str = "") -> None:
    """Show the sign-in form. It posts to its own address, so a mistyped password does not lose the link."""
    handler.write(Template(read("sign_in.html")).substitute(name=escape(name), problem=problem))


def _answer(handler: BasicLoginHandler) -> None:
    name = handler.get_argument("username", "")
    if name and compat.accepts(handler, name, handler.get_argument("password", "")):
        handler.set_current_user(name)
        handler.redirect(_beside(handler.get_argument("next", "")), status=303)
    else:
        _ask(handler, name, REFUSAL)


def _beside(address: str) -> str:
    """The last part of an address, as a relative one. It holds behind any proxy, and cannot lead to another site."""
    path, mark, query = address.partition("?")
    return f"./{path.rpartition('/')[2]}{mark}{query}"
