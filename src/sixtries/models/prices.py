"""What a hosted model's tokens cost: the user's price, or else the provider's list price."""

import genai_prices
from pydantic_ai.usage import RequestUsage

from sixtries.models.endpoints import PROVIDERS
from sixtries.models.settings import ModelSettings


class Price:
    def __init__(self, provider: str, model: str, settings: ModelSettings) -> None:
        self._provider, self._model, self._settings = provider, model, settings
        self._listed = settings.price is None and self._is_listed()
        self.known = self._listed or settings.price is not None

    def of(self, input_tokens: int, output_tokens: int) -> float | None:
        if not self._listed:
            return self._settings.cost(input_tokens, output_tokens)
        used = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        return self._list_price(used)

    def of_usage(self, usage: RequestUsage) -> float | None:
        """A list price also knows what cached tokens save."""
        if self._listed:
            return self._list_price(usage)
        return self.of(usage.input_tokens, usage.output_tokens)

    def _is_listed(self) -> bool:
        if self._provider not in PROVIDERS or self._provider == "ollama":
            return False
        try:
            self._list_price(genai_prices.Usage(input_tokens=1))
        except LookupError:
            return False
        return True

    def _list_price(self, usage: RequestUsage | genai_prices.Usage) -> float:
        price = genai_prices.calc_price(usage, self._model, provider_id=self._provider)
        return float(price.total_price)
