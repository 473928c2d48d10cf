"""The proxy: a thin driver that carries HTTP between SDKs, the engine and the providers."""
