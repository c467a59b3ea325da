"""The stock-trading dashboard of the paper's pilot."""

from gazevote_bridge.sites.site import Site
from gazevote_bridge.sites.stocks.listing import make_listing

STOCKS = Site(
    name="stocks",
    labels={
        "description": "Description",
        "price-graph": "Price graph",
        "credit-rating": "Credit rating",
        "currency-rates": "Currency rates",
        "equity-indices": "Equity indices",
        "analyst-recommendations": "Analyst recommendations",
        "balance-sheet": "Balance sheet",
        "dividends": "Dividends",
        "financial-analysis": "Financial analysis",
        "shareholders": "Shareholders",
        "earnings-trends": "Earnings trends",
        "historical-prices": "Historical prices",
    },
    question="Would you invest in this stock?",
    answers=("Invest", "Pass"),
    make_listing=make_listing,
)
