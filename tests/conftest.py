import os

from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.browser"]

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["LANGSMITH_TRACING"] = "false"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
