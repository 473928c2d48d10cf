"""A chat, a RAG pipeline and an agent in LlamaIndex. Only OPENAI_API_BASE points them at the proxy."""

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.chat_engine import CondensePlusContextChatEngine, SimpleChatEngine
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import TextNode
from llama_index.core.tools import RetrieverTool
from llama_index.llms.openai import OpenAI
from llama_index.retrievers.bm25 import BM25Retriever

MODEL = "gpt-5-mini"
PROMPT = "You are the support assistant of an online shop."


def retriever(articles: dict[str, str]) -> BM25Retriever:
    nodes = [TextNode(text=text, metadata={"file_path": f"help/{name}.md"}) for name, text in articles.items()]
    return BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=3)


async def chat(*messages: str) -> str:
    engine = SimpleChatEngine.from_defaults(llm=OpenAI(MODEL), system_prompt=PROMPT)
    for message in messages:
        response = await engine.achat(message)
    return str(response)


async def rag(articles: dict[str, str], question: str) -> str:
    engine = RetrieverQueryEngine.from_args(retriever(articles), llm=OpenAI(MODEL))
    return str(await engine.aquery(question))


async def chat_with_documents(articles: dict[str, str], question: str) -> str:
    engine = CondensePlusContextChatEngine.from_defaults(retriever(articles), llm=OpenAI(MODEL))
    return str(await engine.achat(question))


async def agent(articles: dict[str, str], question: str) -> str:
    search = RetrieverTool.from_defaults(retriever(articles), name="search", description="Search the help centre.")
    return str(await FunctionAgent(llm=OpenAI(MODEL), tools=[search], system_prompt=PROMPT).run(question))
