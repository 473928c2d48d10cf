"""What an opensearch:// URL says: where the server is, how to sign in, and how to search."""

import re
from typing import Any

import orjson
from opensearchpy import JSONSerializer, OpenSearch, Urllib3AWSV4SignerAuth

from askonce._errors import ConfigError, StoreError
from askonce._stores.remote.address import StoreUrl

POOL_SIZE = 64

_AWS_HOST = re.compile(r"\.(?P<region>[a-z]{2}(-[a-z]+)+-\d)\.(\w+\.)?(amazonaws\.com(\.cn)?|on\.aws)$")


class _Json(JSONSerializer):
    def loads(self, s: str) -> Any:
        return orjson.loads(s)


class OpenSearchOptions:
    def __init__(self, address: StoreUrl) -> None:
        self._address = address
        self._tls = address.scheme in ("opensearchs", "opensearch+https")
        address.allow(
            "index", "exact", "refresh", "aws", "region", *(["ca_certs", "verify_certs"] if self._tls else [])
        )
        self._host, self._port = address.host(443 if self._tls else 9200)
        self.index = address.options.get("index", "askonce")
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", self.index):
            raise ConfigError("index in the store's URL must be 1 to 100 small letters, digits, '_' or '-'")
        self.service, self.region = address.choice("aws", ("es", "aoss")), address.options.get("region")
        if named := _AWS_HOST.search(self._host.lower()):
            if not self._tls:
                raise ConfigError("AWS serves OpenSearch over TLS: write opensearchs://")
            self.region = self.region or named["region"]
            if self.service is None and address.user is None:
                self.service = "aoss" if ".aoss." in self._host else "es"
        if self.service and address.user:
            raise ConfigError("the store's URL takes either a user or aws=, not both")
        self.serverless = self.service == "aoss"
        self._verify = address.flag("verify_certs", default=True)
        self.exact = address.flag("exact", default=False)
        self.refresh = address.flag("refresh", default=True) and not self.serverless

    def client(self) -> OpenSearch:
        address = self._address
        return OpenSearch(
            [{"host": self._host, "port": self._port, "url_prefix": address.path.rstrip("/")}],
            use_ssl=self._tls,
            verify_certs=self._verify,
            ca_certs=address.options.get("ca_certs"),
            http_auth=self._signer() if self.service else address.user and (address.user, address.password or ""),
            timeout=address.timeout,
            max_retries=0,
            pool_maxsize=POOL_SIZE,
            serializer=_Json(),
        )

    def _signer(self) -> Urllib3AWSV4SignerAuth:
        import boto3  # slow to import, and only AWS needs it

        session = boto3.Session(region_name=self.region)
        if not session.region_name:
            raise ConfigError("signing for AWS needs a region: add region= to the store's URL")
        credentials = session.get_credentials()
        if credentials is None:
            raise StoreError("OpenSearch: no AWS credentials were found to sign requests with")
        return Urllib3AWSV4SignerAuth(credentials, session.region_name, str(self.service))
