"""`/signin` and `/signout`: the cookie with which the owner's browser reads private documents."""

import re

from flask import Blueprint, Response, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response as Redirect

from lodlink.core.errors import RefusedError
from lodlink.kb.store.owner_token import read_token
from lodlink.server.auth import access, sessions
from lodlink.server.http import context
from lodlink.server.http.negotiation import acceptable

blueprint = Blueprint("signin", __name__)

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@blueprint.before_request
def _refuse_other_sites() -> None:
    if request.method == "POST" and access.is_from_another_site(request):
        raise RefusedError("Sign in and out on this server's own pages.")


@blueprint.after_request
def _forbid_caching(response: Response) -> Response:
    response.headers["Cache-Control"] = "no-store"
    return response


@blueprint.get("/signin")
def form() -> ResponseReturnValue:
    """Ask for the token, or tell a script whether its browser is signed in."""
    signed_in = context.is_owner()
    if acceptable(("html", "json"))[:1] == ("json",):
        return jsonify(signed_in=signed_in)
    return render_template("signin.html", signed_in=signed_in)


@blueprint.post("/signin")
def sign_in() -> ResponseReturnValue:
    """Trade the token for a session, and go on to the path in `next`."""
    folder, token = context.service().kb.folder, request.form.get("token", "").strip()
    if not access.is_token(token, folder):
        return render_template("signin.html", failed=True, has_token=bool(read_token(folder))), 403
    cookie = sessions.start(request, token)
    # The new cookie takes the old one's place, after which no sign-out could end the old session.
    sessions.end(request, folder)
    return _redirect_with_cookie(cookie, sessions.LIFETIME_S)


@blueprint.post("/signout")
def sign_out() -> ResponseReturnValue:
    """End the session. `static/js/session.js` then clears what the pages hold."""
    sessions.end(request, context.service().kb.folder)
    response = _redirect_with_cookie("", 0)
    # This drops the replies that run no script, such as JSON, from the back/forward cache.
    # "storage" would also erase the data of other applications behind the same proxy.
    response.headers["Clear-Site-Data"] = '"cache"'
    return response


def _redirect_with_cookie(cookie: str, lifetime_s: int) -> Redirect:
    home = request.script_root + "/"
    wanted = request.values.get("next", "")
    response = redirect(wanted if _OWN_PATH.fullmatch(wanted) else home, 303)
    response.set_cookie(
        sessions.cookie_name(request),
        cookie,
        max_age=lifetime_s,
        path=home,
        secure=request.is_secure,
        httponly=True,
        samesite="Strict",
    )
    return response
