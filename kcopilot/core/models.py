"""Which model answers each role, and how it is called."""

from typing import Literal, Self

from kcopilot.core.facts import Role
from kcopilot.core.prices import Price
from kcopilot.core.record import Record

Effort = Literal["low", "medium", "high", "xhigh", "max"]


class RoleModel(Record):
    name: str
    price: Price | None


class ModelOptions(Record):
    """How Claude is called. Credentials are never among them."""

    name: str
    base_url: str | None = None
    max_tokens: int
    price: Price | None
    max_cost: float | None
    """None only when a price is unknown."""
    effort: Effort | None = None
    """None leaves it to the model."""
    roles: dict[Role, RoleModel] = {}

    def for_role(self, role: Role) -> Self:
        """These options with the name and price of the role's own model, if it has one."""
        own = self.roles.get(role)
        return self.model_copy(update={"name": own.name, "price": own.price}) if own else self

    @property
    def models(self) -> dict[str, Price | None]:
        """Every model that may be called, with its price."""
        return {self.name: self.price} | {own.name: own.price for own in self.roles.values()}
