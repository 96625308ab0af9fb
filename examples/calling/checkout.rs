//! Calls the rules of shop.oath from Rust. It is the `main.rs` of a package that depends on the
//! crate which `oath build --lib invoice share -o shop` writes.

use shop::{Coupon, Line, Order};

fn main() -> Result<(), shop::Error> {
    let tea = Line { sku: "tea".to_owned(), cents: 450.into(), quantity: 3.into() };
    let invoice = shop::invoice(&Order { lines: vec![tea], coupon: Coupon::PercentOff(10.into()) });
    println!("{invoice:?}");
    println!("each of 4 pays {}", shop::share(&invoice.total, 4)?);
    Ok(())
}
