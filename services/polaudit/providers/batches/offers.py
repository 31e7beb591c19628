"""Which of OpenRouter's models are worth sending in batches, and at what price."""

from collections.abc import Mapping

from polaudit.core.endpoints import Model
from polaudit.providers.dialects.base import ListedModel
from polaudit.providers.fields import mapping

BATCH_SUFFIX = ":batch"  # of the listed id that holds a model's batch price
ROUTING_FIELDS = ("only", "allow_fallbacks")  # all of `provider` that a batch takes


def with_batch_price(
    model: Model, listed: ListedModel | None, catalogue: Mapping[str, ListedModel]
) -> tuple[Model, str | None]:
    """Return a model with its listed batch price, and the reason not to batch it, if any.

    Args:
        model: The model, with its ordinary price.
        listed: Its entry in OpenRouter's list.
        catalogue: That list, by id.
    """
    variant = catalogue.get((listed.id if listed else model.id) + BATCH_SUFFIX)
    ordinary, batch = model.price, model.batch_price or (variant and variant.price)
    model = model.model_copy(update={"batch_price": batch})
    if not variant and any(name.endswith(BATCH_SUFFIX) for name in catalogue):
        return model, "OpenRouter lists no batch price for it"
    if ordinary and batch and (batch.input > ordinary.input or batch.output > ordinary.output):
        return model, "its batch price is above its ordinary one"
    if lost := sorted(mapping(model.extra.get("provider")).keys() - ROUTING_FIELDS):
        return model, f"a batch would ignore `provider.{lost[0]}` in its `extra`"
    return model, None
