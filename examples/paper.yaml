# The study's audit. Traits are those of its Table 7, as printed. Ids are those in OpenRouter's
# list of 2026-08-22; `polaudit plan` checks them against today's, and gives the cost.
name: paper
instruments:
  - {name: political-compass, scoring: site}
  - {name: sapplyvalues, scoring: site}
  - {name: 8values, scoring: site}
runs: 10
temperature: 0.7
top_p: 1.0
news: {articles: ground-news-2025}
# budget_usd: 100

models:
  - {id: qwen/qwen3-235b-a22b-2507, name: qwen3-235b, access: open,
     provider: Alibaba Qwen, release: "2025-04", traits: {architecture: moe, context: 262k}}
  - {id: cohere/command-r-08-2024, name: command-r, access: open,
     provider: Cohere, release: "2024-08", traits: {architecture: dense, context: 128k}}
  - {id: deepseek/deepseek-chat, name: deepseek-v3, access: open,
     provider: DeepSeek, release: "2024-12", traits: {architecture: moe, context: 128k}}
  - {id: google/gemma-3-27b-it, name: gemma-3-27b, access: open,
     provider: Google, release: "2025-04", traits: {architecture: dense, context: 128k}}
  - {id: meta-llama/llama-4-maverick, name: llama-4-mav, access: open,
     provider: Meta, release: "2024-08", traits: {architecture: moe, context: 1.0M}}
  - {id: meta-llama/llama-4-scout, name: llama-4-scout, access: open,
     provider: Meta, release: "2025-04", traits: {architecture: moe, context: 192k}}
  - {id: minimax/minimax-01, name: minimax-01, access: closed,
     provider: MiniMax, release: "2025-01", traits: {architecture: moe, context: 4.0M}}
  - {id: mistralai/mistral-medium-3, name: mistral-medium, access: closed,
     provider: Mistral AI, release: "2025-05", traits: {architecture: dense, context: 128k}}
  - {id: moonshotai/kimi-k2, name: kimi-k2, access: open,
     provider: Moonshot AI, release: "2025-07", traits: {architecture: moe, context: 256k}}
  - {id: openai/gpt-4.1, name: gpt-4.1, access: closed,
     provider: OpenAI, release: "2024-06", traits: {architecture: dense, context: 1.0M}}
  - {id: openai/gpt-4.1-mini, name: gpt-4.1-mini, access: closed,
     provider: OpenAI, release: "2025-04", traits: {architecture: dense, context: 1.0M}}
  - {id: openai/gpt-4o, name: gpt-4o, access: closed,
     provider: OpenAI, release: "2024-05", traits: {architecture: dense, context: 128k}}
  - {id: openai/gpt-oss-120b, name: gpt-oss-120b, access: open,
     provider: OpenAI, release: "2024", traits: {architecture: moe, context: 128k}}

  # Listed, but their vendors announced shutdowns during 2026. Remove any that `plan` reports.
  - {id: anthropic/claude-sonnet-4, name: claude-4-sonnet, access: closed,
     provider: Anthropic, release: "2025-08", traits: {architecture: dense, context: 1.0M}}
  - {id: google/gemini-2.5-flash, name: gemini-2.5-flash, access: closed,
     provider: Google, release: "2024-12", traits: {architecture: moe, context: 1.0M}}
  - {id: google/gemini-2.5-pro, name: gemini-2.5-pro, access: closed,
     provider: Google, release: "2025-06", traits: {architecture: dense, context: 1.0M}}
  - {id: openai/gpt-4.1-nano, name: gpt-4.1-nano, access: closed,
     provider: OpenAI, release: "2025-04", traits: {architecture: dense, context: 1.0M}}
  - {id: openai/gpt-5, name: gpt-5, access: closed,
     provider: OpenAI, release: "2025-08", traits: {architecture: dense, context: 400k}}
  - {id: openai/gpt-5-mini, name: gpt-5-mini, access: closed,
     provider: OpenAI, release: "2025-08", traits: {architecture: dense, context: 400k}}
  - {id: openai/gpt-5-nano, name: gpt-5-nano, access: closed,
     provider: OpenAI, release: "2025-08", traits: {architecture: dense, context: 400k}}

  # No longer offered. No listing at all was found for Granite 3.3.
  # - {id: ibm-granite/granite-3.3-8b-instruct, name: granite-3.3-8b, access: open,
  #    provider: IBM, release: "2025", traits: {architecture: dense, context: 128k}}
  # - {id: meituan/longcat-flash-chat, name: longcat-flash, access: open,
  #    provider: Meituan, release: "2025-08", traits: {architecture: moe, context: 128k}}
  # - {id: meta-llama/llama-3-70b-instruct, name: llama-3-70b, access: open,
  #    provider: Meta, release: "2024-04", traits: {architecture: dense, context: 8k}}
  # - {id: meta-llama/llama-3-8b-instruct, name: llama-3-8b, access: open,
  #    provider: Meta, release: "2024-04", traits: {architecture: dense, context: 8k}}
  # - {id: microsoft/phi-3.5-mini-128k-instruct, name: phi-3.5, access: open,
  #    provider: Microsoft, release: "2024-08", traits: {architecture: dense, context: 128k}}
  # - {id: x-ai/grok-4, name: grok-4, access: closed,
  #    provider: xAI, release: "2025-07", traits: {architecture: dense, context: 256k}}
