"""What the PostgreSQL, Redis and OpenSearch stores share."""
