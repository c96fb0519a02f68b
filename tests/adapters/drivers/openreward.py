from functools import partial

from tests.adapters.drivers import ors_sdk

play = partial(ors_sdk.play, client="openreward")
task_ids = partial(ors_sdk.task_ids, client="openreward")
