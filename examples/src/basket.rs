//! A shop's tools, as methods: a basket behind a handle, and a checkout with a scope and a rate
//! limit.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolfix::prelude::*;

const MOST_OF_ONE_ITEM: u32 = 20;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Product {
    /// 250 g of beans.
    Coffee,
    /// 100 g, loose.
    Tea,
    /// Holds 300 ml.
    Mug,
}

impl Product {
    fn cents(self) -> u32 {
        match self {
            Self::Coffee => 950,
            Self::Tea => 600,
            Self::Mug => 1200,
        }
    }
}

type Basket = BTreeMap<Product, u32>;

#[derive(Debug, Serialize, JsonSchema)]
pub struct NewBasket {
    basket: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Contents {
    quantities: Basket,
    total_cents: u32,
}

impl From<Basket> for Contents {
    fn from(quantities: Basket) -> Self {
        Self {
            total_cents: quantities
                .iter()
                .map(|(product, quantity)| product.cents() * quantity)
                .sum(),
            quantities,
        }
    }
}

#[derive(Debug, thiserror::Error, ToolFailure)]
pub enum ShopError {
    #[error("The basket has room for {room} more of this product")]
    #[fix("add {room} or fewer", when = *room > 0)]
    #[fix = "start another basket with [`Shop::create_basket`]"]
    #[failure(param = "quantity")]
    TooMany { room: u32 },

    #[error("The basket is empty")]
    #[fix = "put something in it with [`Shop::add_item`]"]
    Empty,

    #[error(transparent)]
    #[failure(transparent)]
    Handle(#[from] HandleError),
}

#[derive(Debug)]
pub struct Shop {
    baskets: Handles<Basket>,
}

#[mcp_tools]
impl Shop {
    /// A shop whose baskets expire after this long without use.
    pub fn new(lifetime: Duration) -> Self {
        Self {
            baskets: Handles::new("create_basket").lifetime(lifetime),
        }
    }

    /// Start an empty basket, and get its handle. A basket expires when it is left unused.
    #[mcp_tool(destructive = false, open_world = false, rate_limit = "30/min")]
    async fn create_basket(&self, #[context] cx: &ToolContext) -> Result<NewBasket, HandleError> {
        Ok(NewBasket {
            basket: self.baskets.create(cx.caller(), Basket::new()).await?,
        })
    }

    /// Put a product in a basket.
    #[mcp_tool(destructive = false, open_world = false)]
    async fn add_item(
        &self,
        #[context] cx: &ToolContext,
        /// The basket's handle.
        basket: &str,
        /// What to add.
        product: Product,
        /// How many to add.
        #[arg(range = 1..=MOST_OF_ONE_ITEM, default = 1)]
        quantity: u32,
    ) -> Result<Contents, ShopError> {
        let add = |basket: &mut Basket| {
            let room = MOST_OF_ONE_ITEM - basket.get(&product).unwrap_or(&0);
            if quantity > room {
                return Err(ShopError::TooMany { room });
            }
            *basket.entry(product).or_default() += quantity;
            Ok(basket.clone().into())
        };
        self.baskets.try_update(cx.caller(), basket, add).await
    }

    /// See what a basket holds, and what it costs.
    #[mcp_tool(read_only, open_world = false)]
    async fn get_basket(
        &self,
        #[context] cx: &ToolContext,
        /// The basket's handle.
        basket: &str,
    ) -> Result<Contents, HandleError> {
        self.baskets
            .get(cx.caller(), basket)
            .await
            .map(Contents::from)
    }

    /// Order what a basket holds, and get the receipt. The basket is gone afterwards.
    #[mcp_tool(scope = "shop:buy", rate_limit = "5/min", open_world = false)]
    async fn checkout(
        &self,
        #[context] cx: &ToolContext,
        /// The basket's handle.
        basket: &str,
    ) -> Result<Output<Contents>, ShopError> {
        if self.baskets.get(cx.caller(), basket).await?.is_empty() {
            return Err(ShopError::Empty);
        }
        let ordered = self.baskets.remove(cx.caller(), basket).await?;
        Ok(Output::new(ordered.into())
            .note("The order is placed. To buy more, start a new basket."))
    }
}

pub fn toolset() -> toolfix::ToolsetBuilder {
    Toolset::builder().tools(Shop::new(Duration::from_secs(30 * 60)).into_tools())
}
