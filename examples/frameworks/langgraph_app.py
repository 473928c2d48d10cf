"""A chat, a RAG pipeline and an agent in LangGraph. Only OPENAI_BASE_URL points them at the proxy."""

from typing import TypedDict

from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.messages import SystemMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from search import top_results

MODEL = "gpt-5-mini"
PROMPT = "You are the support assistant of an online shop."
RAG_PROMPT = ChatPromptTemplate.from_template(
    "You are an assistant for question-answering tasks. Use the following pieces of retrieved context to answer the "
    "question. If you don't know the answer, just say that you don't know.\n"
    "Question: {question} \nContext: {context} \nAnswer:"
)


def documents(articles: dict[str, str], query: str) -> list[Document]:
    return [Document(result.text, metadata={"source": result.title}) for result in top_results(articles, query)]


async def chat(*messages: str) -> str:
    model = ChatOpenAI(model=MODEL)

    def reply(state: MessagesState) -> dict:
        return {"messages": model.invoke([SystemMessage(PROMPT), *state["messages"]])}

    graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(InMemorySaver())
    for message in messages:
        state = await graph.ainvoke({"messages": message}, {"configurable": {"thread_id": "1"}})
    return state["messages"][-1].text


class State(TypedDict):
    question: str
    context: list[Document]
    answer: str


async def rag(articles: dict[str, str], question: str) -> str:
    def retrieve(state: State) -> dict:
        return {"context": documents(articles, state["question"])}

    def generate(state: State) -> dict:
        context = "\n\n".join(document.page_content for document in state["context"])
        message = (RAG_PROMPT | ChatOpenAI(model=MODEL)).invoke({"question": state["question"], "context": context})
        return {"answer": message.text}

    graph = StateGraph(State).add_sequence([retrieve, generate]).add_edge(START, "retrieve").compile()
    return (await graph.ainvoke({"question": question}))["answer"]


async def agent(articles: dict[str, str], question: str) -> str:
    @tool(response_format="content_and_artifact")
    def search(query: str) -> tuple[str, list[Document]]:
        """Search the help centre."""
        found = documents(articles, query)
        return "\n\n".join(f"Source: {each.metadata}\nContent: {each.page_content}" for each in found), found

    graph = create_agent(ChatOpenAI(model=MODEL), [search], system_prompt=PROMPT)
    return (await graph.ainvoke({"messages": question}))["messages"][-1].text
