"""Which HTTP proxy, if any, carries requests to a provider."""

from urllib.request import getproxies, proxy_bypass

from yarl import URL


def outbound_proxy(base: str) -> str | None:
    """By HTTPS_PROXY, HTTP_PROXY and NO_PROXY. aiohttp's `trust_env` would also send passwords from .netrc."""
    url = URL(base)
    proxy = None if proxy_bypass(url.host_port_subcomponent or "") else getproxies().get(url.scheme)
    return proxy if proxy is None or "://" in proxy else f"http://{proxy}"
