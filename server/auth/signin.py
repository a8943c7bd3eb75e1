"""`/signin` and `/signout`: a cookie with which the owner's browser reads private documents."""

import re

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from lodlink.core.errors import RefusedError
from lodlink.server.auth import access
from lodlink.server.http import context

blueprint = Blueprint("signin", __name__)

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@blueprint.before_request
def _refuse_other_sites() -> None:
    if request.method == "POST" and access.is_from_another_site(request):
        raise RefusedError("Sign in and out on this server's own pages.")


@blueprint.get("/signin")
def form() -> ResponseReturnValue:
    """Ask for the token."""
    return render_template("signin.html", signed_in=context.is_owner())


@blueprint.post("/signin")
def sign_in() -> ResponseReturnValue:
    """Trade the token for a session, and go on to the path in `next`."""
    folder = context.service().kb.folder
    if not access.is_token(request.form.get("token", "").strip(), folder):
        return render_template("signin.html", failed=True), 403
    return _go_on(access.new_session(folder), access.SESSION_S)


@blueprint.post("/signout")
def sign_out() -> ResponseReturnValue:
    """Take the session from the browser."""
    return _go_on("", 0)


def _go_on(session: str, lifetime_s: int) -> ResponseReturnValue:
    home = request.script_root + "/"
    wanted = request.values.get("next", "")
    response = redirect(wanted if _OWN_PATH.fullmatch(wanted) else home, 303)
    response.set_cookie(
        access.cookie_name(request),
        session,
        max_age=lifetime_s,
        path=home,
        secure=request.is_secure,
        httponly=True,
        samesite="Strict",
    )
    return response
