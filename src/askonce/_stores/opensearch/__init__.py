"""OpenSearch: self-managed, a managed domain, or a Serverless collection."""

from askonce._stores.opensearch.store import OpenSearchStore

__all__ = ["OpenSearchStore"]
