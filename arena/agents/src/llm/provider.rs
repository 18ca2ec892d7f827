//! The providers of models, and where each is found.

#[derive(Clone, Copy)]
pub(super) enum Format {
    /// Chat completions. OpenAI has renamed the limit on a reply, and its imitators have not.
    OpenAi {
        limit_field: &'static str,
    },
    Anthropic,
    Gemini,
}

pub(super) struct Provider {
    pub(super) name: &'static str,
    pub(super) format: Format,
    pub(super) base_url: &'static str,
    /// The variables that are looked in, in order. A provider with none for keys needs no key.
    pub(super) base_url_variables: &'static [&'static str],
    pub(super) key_variables: &'static [&'static str],
    /// The most calls that it gets at once, unless the operator says.
    pub(super) most_calls: usize,
}

/// A hosted service says when it has had enough. A server on this machine only keeps calls waiting.
const HOSTED_CALLS: usize = 64;

pub(super) const PROVIDERS: [Provider; 9] = [
    Provider {
        name: "openai",
        format: Format::OpenAi { limit_field: "max_completion_tokens" },
        base_url: "https://api.openai.com/v1",
        base_url_variables: &["OPENAI_BASE_URL"],
        key_variables: &["OPENAI_API_KEY"],
        most_calls: HOSTED_CALLS,
    },
    Provider {
        name: "anthropic",
        format: Format::Anthropic,
        base_url: "https://api.anthropic.com",
        base_url_variables: &["ANTHROPIC_BASE_URL"],
        key_variables: &["ANTHROPIC_API_KEY"],
        most_calls: HOSTED_CALLS,
    },
    Provider {
        name: "gemini",
        format: Format::Gemini,
        base_url: "https://generativelanguage.googleapis.com",
        base_url_variables: &["GEMINI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"],
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        most_calls: HOSTED_CALLS,
    },
    Provider {
        name: "openrouter",
        format: Format::OpenAi { limit_field: "max_tokens" },
        base_url: "https://openrouter.ai/api/v1",
        base_url_variables: &["OPENROUTER_BASE_URL"],
        key_variables: &["OPENROUTER_API_KEY"],
        most_calls: HOSTED_CALLS,
    },
    Provider {
        name: "mistral",
        format: Format::OpenAi { limit_field: "max_tokens" },
        base_url: "https://api.mistral.ai/v1",
        base_url_variables: &["MISTRAL_BASE_URL"],
        key_variables: &["MISTRAL_API_KEY"],
        most_calls: HOSTED_CALLS,
    },
    Provider {
        name: "together",
        format: Format::OpenAi { limit_field: "max_tokens" },
        base_url: "https://api.together.ai/v1",
        base_url_variables: &["TOGETHER_BASE_URL"],
        key_variables: &["TOGETHER_API_KEY"],
        most_calls: HOSTED_CALLS,
    },
    Provider {
        name: "xai",
        format: Format::OpenAi { limit_field: "max_tokens" },
        base_url: "https://api.x.ai/v1",
        base_url_variables: &["XAI_BASE_URL"],
        key_variables: &["XAI_API_KEY"],
        most_calls: HOSTED_CALLS,
    },
    Provider {
        name: "ollama",
        format: Format::OpenAi { limit_field: "max_tokens" },
        base_url: "http://localhost:11434/v1",
        base_url_variables: &["OLLAMA_BASE_URL"],
        key_variables: &[],
        most_calls: 1,
    },
    Provider {
        name: "llamacpp",
        format: Format::OpenAi { limit_field: "max_tokens" },
        base_url: "http://localhost:8080/v1",
        base_url_variables: &["LLAMACPP_BASE_URL"],
        key_variables: &[],
        most_calls: 4,
    },
];
