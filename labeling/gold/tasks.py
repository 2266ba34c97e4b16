from typing import Any

from labeling.gold import shapes
from labeling.gold.importing import importing
from labeling.gold.sets import drawing
from labeling.jobs.calls import Answer, Call, Deferrable


@Deferrable
def draw(call: Call, **sample: Any) -> Answer:
    with drawing(call.project, **sample, progress=call.progress) as gold_set:
        return call.answer(shapes.summary(gold_set))


@Deferrable
def import_labels(call: Call, **file: Any) -> Answer:
    with importing(call.project, **file, by=call.user, progress=call.progress) as done:
        return call.answer(done)
