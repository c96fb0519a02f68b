"""The providers, by the prefixes that pydantic-ai gives them. Importing this loads no client."""

from dataclasses import dataclass
from typing import Literal

Client = Literal["openai", "compatible", "anthropic", "google", "mistral", "own"]


@dataclass(frozen=True)
class Provider:
    """The variables of its key and address are `{variables}_API_KEY` and `{variables}_BASE_URL`.

    `client` says how it is reached. `openai` is OpenAI's library under pydantic-ai's knowledge of
    the provider. `compatible` is the same library on plain Chat Completions, which spares a library
    for each provider. With `own`, pydantic-ai sets the provider up, from its usual variables.
    """

    variables: str
    url: str = ""
    client: Client = "openai"
    other_keys: tuple[str, ...] = ()
    other_url: str = ""
    needs_key: bool = True
    most_choices: int | None = None  # providers refuse long enums, most at an unstated size
    asks_for_cache: bool = False  # it caches a prompt only on request
    states_cost: bool = False
    beyond_limit: int = 0  # tokens to allow for reasoning, if a reply's limit does not cover that

    @property
    def key_variables(self) -> tuple[str, ...]:
        if not self.variables:
            return self.other_keys
        return (f"{self.variables}_API_KEY", *self.other_keys)

    @property
    def url_variable(self) -> str:
        return self.other_url or f"{self.variables}_BASE_URL"


_OPENAI = Provider("OPENAI", "https://api.openai.com/v1", most_choices=500)
_AZURE = Provider("AZURE_OPENAI", other_url="AZURE_OPENAI_ENDPOINT", most_choices=500)
_GEMINI_KEYS, _AWS_KEYS = ("GEMINI_API_KEY",), ("AWS_BEARER_TOKEN_BEDROCK",)

PROVIDERS = {
    "openai": _OPENAI,
    "anthropic": Provider(
        "ANTHROPIC", "https://api.anthropic.com", "anthropic", most_choices=250, asks_for_cache=True
    ),
    "google": Provider(
        "GOOGLE",
        "https://generativelanguage.googleapis.com",
        "google",
        other_keys=_GEMINI_KEYS,
        other_url="GOOGLE_GEMINI_BASE_URL",
        most_choices=80,
    ),
    "openrouter": Provider(
        "OPENROUTER",
        "https://openrouter.ai/api/v1",
        most_choices=80,
        asks_for_cache=True,
        states_cost=True,
    ),
    "ollama": Provider("OLLAMA", "http://127.0.0.1:11434/v1", needs_key=False),
    "vllm": Provider("VLLM", client="compatible", needs_key=False),
    "litellm": Provider("LITELLM", client="compatible", needs_key=False),
    "openai-chat": _OPENAI,
    "openai-responses": _OPENAI,
    "azure": _AZURE,
    "azure-responses": _AZURE,
    "alibaba": Provider(
        "ALIBABA",
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
        other_keys=("DASHSCOPE_API_KEY",),
    ),
    "cerebras": Provider("CEREBRAS", "https://api.cerebras.ai/v1"),
    "cohere": Provider("CO", "https://api.cohere.ai/compatibility/v1", "compatible"),
    "crusoe": Provider("CRUSOE", "https://api.inference.crusoecloud.com/v1"),
    "deepseek": Provider("DEEPSEEK", "https://api.deepseek.com"),
    "fireworks": Provider("FIREWORKS", "https://api.fireworks.ai/inference/v1"),
    "github": Provider("GITHUB", "https://models.github.ai/inference", "compatible"),
    "groq": Provider("GROQ", "https://api.groq.com/openai/v1", "compatible"),
    "huggingface": Provider(
        "HUGGINGFACE", "https://router.huggingface.co/v1", "compatible", ("HF_TOKEN",)
    ),
    "meta": Provider("META", "https://api.meta.ai/v1"),
    "mistral": Provider("MISTRAL", "https://api.mistral.ai", "mistral"),
    "moonshotai": Provider("MOONSHOTAI", "https://api.moonshot.ai/v1"),
    "nebius": Provider("NEBIUS", "https://api.studio.nebius.com/v1"),
    "ovhcloud": Provider("OVHCLOUD", "https://oai.endpoints.kepler.ai.cloud.ovh.net/v1"),
    "sambanova": Provider("SAMBANOVA", "https://api.sambanova.ai/v1"),
    "stav": Provider("STAV", "https://api.stav.ai/v1"),
    "together": Provider("TOGETHER", "https://api.together.xyz/v1"),
    "vercel": Provider("VERCEL_AI_GATEWAY", "https://ai-gateway.vercel.sh/v1"),
    "xai": Provider(
        "XAI", "https://api.x.ai/v1", "compatible", states_cost=True, beyond_limit=65_536
    ),
    "zai": Provider("ZAI", "https://api.z.ai/api/paas/v4"),
    "bedrock": Provider("", "", "own", _AWS_KEYS, most_choices=250, asks_for_cache=True),
    "bedrock-mantle": Provider("", "", "own", _AWS_KEYS),
    "cloudflare": Provider("", "", "own", ("CLOUDFLARE_API_TOKEN",)),
    "gateway": Provider("PYDANTIC_AI_GATEWAY", "", "own", asks_for_cache=True),  # gateway/openai
    "github-copilot": Provider("GITHUB_COPILOT", "", "own", ("GITHUB_COPILOT_API_TOKEN",)),
    "google-cloud": Provider("GOOGLE", "", "own", _GEMINI_KEYS, most_choices=80),
    "google-interactions": Provider("GOOGLE", "", "own", _GEMINI_KEYS, most_choices=80),
    "heroku": Provider("", "", "own", ("HEROKU_INFERENCE_KEY",)),
    "openai-chatgpt": Provider("", "", "own"),
    "openai-codex": Provider("", "", "own"),
    "otari": Provider("OTARI", "", "own"),
    "snowflake": Provider("", "", "own", ("SNOWFLAKE_TOKEN",)),
}
COMPATIBLE = "compatible"
# A variable of its own, so that a provider's key never goes to some other server.
ANY_SERVER = Provider("SIXTRIES", client="compatible", needs_key=False)


def provider_of(prefix: str) -> Provider:
    return PROVIDERS.get("gateway" if prefix.startswith("gateway/") else prefix, ANY_SERVER)
