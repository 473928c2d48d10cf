"""A chat, a RAG pipeline and an agent in PydanticAI. Only OPENAI_BASE_URL points them at the proxy."""

from pydantic_ai import Agent, RunContext, format_as_xml
from search import Result, top_results

MODEL = "openai:gpt-5-mini"
PROMPT = "You are the support assistant of an online shop."


async def chat(*messages: str) -> str:
    assistant, history = Agent(MODEL, instructions=PROMPT), []
    for message in messages:
        result = await assistant.run(message, message_history=history)
        history = result.all_messages()
    return result.output


async def rag(articles: dict[str, str], question: str) -> str:
    assistant = Agent(MODEL, instructions=PROMPT, deps_type=list[Result])

    @assistant.instructions
    def passages(context: RunContext[list[Result]]) -> str:
        return f"Answer from these documents:\n{format_as_xml(context.deps)}"

    return (await assistant.run(question, deps=top_results(articles, question))).output


async def agent(articles: dict[str, str], question: str) -> str:
    assistant = Agent(MODEL, instructions=PROMPT)

    @assistant.tool_plain
    def search(query: str) -> list[Result]:
        """Search the help centre."""
        return top_results(articles, query)

    return (await assistant.run(question)).output
