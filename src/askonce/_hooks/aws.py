"""Who signed with temporary AWS credentials, whose key id changes with each renewal.

A key id is always a safe name for a caller, and stands wherever botocore cannot tell more without a network call.
botocore has no public way to name a role, so each reading of its fields falls back on the key id.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

_MACHINE = ("iam-role", "container-role")
_first_keys = WeakKeyDictionary[Any, str]()


def credentials_of(client: Any) -> Any:
    """A boto3 client's credentials, if they can be found."""
    with suppress(AttributeError):
        return client._get_credentials()
    return None


def caller(headers: Mapping[str, str], credentials: Any, tenant: object) -> str:
    """What stands for the request's `authorization` in its scope. `credentials` are the client's, from botocore."""
    authorization = headers["authorization"]
    with suppress(AttributeError):  # no credentials, or a kind that keeps other fields
        key_id = getattr(credentials, "_access_key", None) or credentials.access_key  # the property may renew them
        signed_with_them = authorization.startswith("AWS4-") and f" Credential={key_id}/" in authorization
        if signed_with_them and "x-amz-security-token" in headers and (role := _role(credentials, key_id, tenant)):
            return f"AWS {credentials.method} {role}"
    return authorization


def _role(credentials: Any, key_id: str, tenant: object) -> object:
    method = credentials.method
    if method in ("assume-role", "sso"):
        return credentials._refresh_using.__self__._cache_key  # under which botocore itself reuses credentials
    if method == "assume-role-with-web-identity":
        fetcher = credentials._refresh_using.__self__
        session = None if fetcher._using_default_session_name else fetcher._role_session_name
        return fetcher._role_arn, session, fetcher._web_identity_token_loader._web_identity_token_path
    # These sources do not name their role, and an account can hold one for each customer.
    if tenant is not None and method in ("env", *_MACHINE):
        return "tenant", credentials.account_id
    # A machine renews the role that it had, whereas the environment may by then hold another's.
    return _first_keys.setdefault(credentials, key_id) if method in _MACHINE else None
