"""A chat, a RAG pipeline and an agent in the OpenAI Agents SDK. Only OPENAI_BASE_URL points them at the proxy."""

from agents import Agent, Runner, function_tool
from search import Result, top_results

MODEL = "gpt-5-mini"
PROMPT = "You are the support assistant of an online shop."


async def chat(*messages: str) -> str:
    assistant, history = Agent("Support", instructions=PROMPT, model=MODEL), []
    for message in messages:
        result = await Runner.run(assistant, [*history, {"role": "user", "content": message}])
        history = result.to_input_list()
    return result.final_output


async def rag(articles: dict[str, str], question: str) -> str:
    context = "\n\n".join(f"# {result.title}\n{result.text}" for result in top_results(articles, question))
    assistant = Agent("Support", instructions=PROMPT, model=MODEL)
    return (await Runner.run(assistant, f"Context:\n{context}\n\nQuestion: {question}")).final_output


async def agent(articles: dict[str, str], question: str) -> str:
    @function_tool
    def search(query: str) -> list[Result]:
        """Search the help centre."""
        return top_results(articles, query)

    assistant = Agent("Support", instructions=PROMPT, model=MODEL, tools=[search])
    return (await Runner.run(assistant, question)).final_output
