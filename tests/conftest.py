import os

from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

pytest_plugins = ["tests.support.browser"]

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["LANGSMITH_TRACING"] = "false"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws literals from the modules loaded so far, which would tie examples to the order of tests.
providers.is_local_module_file = lambda path: False
