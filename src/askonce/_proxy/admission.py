"""Decides who is calling and which upstream is meant, and turns away whoever may not use it."""

import asyncio
import time

from askonce._errors import ConfigError
from askonce._proxy.incoming import IncomingRequest
from askonce._proxy.keys import Keys
from askonce._proxy.settings import Key, ProxySettings
from askonce._proxy.sigv4 import Signature, Signer, is_signed
from askonce._proxy.upstreams import Upstream, Upstreams
from askonce._proxy.wire import RequestHead, rejection
from askonce._types.frozen import frozen

_SIGN_AS_TENANT = "sign with your tenant as the access key id and your askonce key as the secret access key"
_SIGN_AS_PROXY = "sign with the same AWS credentials as the proxy, or give it keys in askonce.toml"


@frozen
class AuthenticatedCaller:
    upstream: Upstream
    key: Key | None = None
    identity: str | None = None  # stands for the credential, where the proxy checked it


class Authenticator:
    def __init__(self, settings: ProxySettings) -> None:
        self.keys, self.upstreams = Keys(settings), Upstreams(settings)
        for upstream in self.upstreams:
            if upstream.loan is not None and all(key.provider is not None for key in settings.keys):
                raise ConfigError(f"keys must be set, since the proxy lends {upstream.provider}_key to its callers")
        self.signer = Signer(settings.bedrock, settings.bedrock_region) if settings.bedrock else None

    async def admit(self, head: RequestHead, incoming: IncomingRequest) -> AuthenticatedCaller:
        """Raises `RequestRejected`."""
        upstream = self.upstreams.choose(head)
        if is_signed(head):
            return await self._signed(upstream, head, incoming)
        if upstream.provider == "bedrock" and not self.keys:
            raise rejection(403, _SIGN_AS_PROXY)
        return self._bearer(upstream, head)

    def assume(self, head: RequestHead) -> AuthenticatedCaller:
        """As `admit`, for a command that runs with the proxy's own settings and so need not sign."""
        upstream = self.upstreams.choose(head)
        if self.signer is not None and upstream.provider == "bedrock" and not self.keys:
            return AuthenticatedCaller(upstream, identity=self.signer.credentials().access_key)
        return self._bearer(upstream, head)

    def _bearer(self, upstream: Upstream, head: RequestHead) -> AuthenticatedCaller:
        # A browser that has opened the dashboard sends it with every request to this address.
        if self.keys.is_admin(head.headers):
            raise rejection(403, "admin_token opens the proxy's own pages, and is never sent to a provider")
        if not self.keys:
            return AuthenticatedCaller(upstream)
        if key := self.keys.find(head.headers):
            return _holder(upstream, head, key)
        raise rejection(401, "this proxy takes only the keys in its configuration", ("www-authenticate", "Bearer"))

    async def _signed(self, upstream: Upstream, head: RequestHead, incoming: IncomingRequest) -> AuthenticatedCaller:
        assert self.signer is not None  # a signed request is for Bedrock
        signature = Signature.of(head, time.time())
        if self.keys:
            for secret, key in self.keys.secrets(signature.key_id):
                if signature.made_with(secret, head, await incoming.signed_body()):
                    return _holder(upstream, head, key)
            raise rejection(403, _SIGN_AS_TENANT)
        # A caller who presents the proxy's own upstream secret gains nothing by it, so needs no key.
        own = await asyncio.to_thread(self.signer.credentials)
        if signature.key_id == own.access_key and signature.made_with(
            own.secret_key, head, await incoming.signed_body()
        ):
            return AuthenticatedCaller(upstream, identity=own.access_key)
        raise rejection(403, _SIGN_AS_PROXY)


def _holder(upstream: Upstream, head: RequestHead, key: Key) -> AuthenticatedCaller:
    upstream.check(head, key)
    return AuthenticatedCaller(upstream, key, key.tenant)
