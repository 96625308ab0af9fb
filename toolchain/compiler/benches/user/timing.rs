//! Times each rule through the generated crate and as a Rust programmer would write it.

use std::{hint::black_box, sync::Arc, time::Instant};

use timed::{
    Int, Rat,
    oath::{BigInt, BigRational},
};

const TARGET: f64 = 3.0;

fn share(total: &BigInt, people: &BigInt) -> Option<BigInt> {
    (total + people - 1u32).checked_div(people)
}

struct Line {
    _sku: String,
    cents: BigInt,
    quantity: BigInt,
}

fn invoice(lines: &[Line], percent: &BigInt) -> [BigInt; 3] {
    let amount: BigInt = lines.iter().map(|line| &line.cents * &line.quantity).sum();
    let wanted = &amount * percent / 100u32;
    let off = wanted.min(amount.clone()).max(BigInt::ZERO);
    [&amount - &off, amount, off]
}

fn tax(
    bands: &[(BigRational, BigRational)],
    top: &BigRational,
    income: &BigRational,
) -> BigRational {
    let (mut due, mut from) = (BigRational::default(), &BigRational::default());
    for (limit, rate) in bands {
        if income <= from {
            return due;
        }
        due += rate * (income.min(limit) - from);
        from = limit;
    }
    if income <= from { due } else { due + top * (income - from) }
}

type Accounts = Option<Arc<Account>>;
struct Account(Accounts, BigInt, BigInt, Accounts);

fn deposit(accounts: &Accounts, id: &BigInt, cents: &BigInt) -> Accounts {
    Some(Arc::new(match accounts.as_deref() {
        None => Account(None, id.clone(), cents.clone(), None),
        Some(Account(low, own, held, high)) => match id.cmp(own) {
            std::cmp::Ordering::Less => {
                Account(deposit(low, id, cents), own.clone(), held.clone(), high.clone())
            }
            std::cmp::Ordering::Greater => {
                Account(low.clone(), own.clone(), held.clone(), deposit(high, id, cents))
            }
            std::cmp::Ordering::Equal => {
                Account(low.clone(), own.clone(), held + cents, high.clone())
            }
        },
    }))
}

fn balance(mut accounts: &Accounts, id: &BigInt) -> BigInt {
    while let Some(Account(low, own, held, high)) = accounts.as_deref() {
        accounts = match id.cmp(own) {
            std::cmp::Ordering::Less => low,
            std::cmp::Ordering::Greater => high,
            std::cmp::Ordering::Equal => return held.clone(),
        };
    }
    BigInt::ZERO
}

fn compound(cents: &BigInt, basis_points: &BigInt, months: u32) -> BigInt {
    (0..months).fold(cents.clone(), |cents, _| &cents * basis_points / 10_000u32 + cents)
}

/// The least of many short runs is the one that no other process disturbed.
fn compare<A: ToString, B: ToString>(
    label: &str,
    calls: u32,
    ours: impl Fn(u32) -> A,
    plain: impl Fn(u32) -> B,
) -> f64 {
    (0..calls).for_each(|n| assert_eq!(ours(n).to_string(), plain(n).to_string(), "{label}"));
    let time = |work: &dyn Fn(u32)| {
        let start = Instant::now();
        (0..calls).for_each(|n| work(black_box(n)));
        start.elapsed().as_secs_f64() * 1e9 / f64::from(calls)
    };
    let (mut a, mut b) = (f64::MAX, f64::MAX);
    for _ in 0..(40_000 / calls).clamp(20, 200) {
        a = a.min(time(&|n| drop(black_box(ours(n)))));
        b = b.min(time(&|n| drop(black_box(plain(n)))));
    }
    println!("{label}: crate {a:.0} ns, Rust {b:.0} ns, ratio {:.2}", a / b);
    a / b
}

fn main() {
    let seven = BigInt::from(7);
    let mut ratios = vec![
        compare(
            "share",
            5000,
            |n| timed::share(n, 7).unwrap(),
            |n| share(&n.into(), black_box(&seven)).unwrap(),
        ),
        compare(
            "compound, 360 months",
            20,
            |n| timed::compound(100_000 + n, 40, 360),
            |n| compound(&(100_000 + n).into(), &40.into(), 360),
        ),
    ];

    let line = |n: u32| (format!("SKU-{n:06}"), 199 + 100 * n, 1 + n % 3);
    let lines = (0..20).map(line).map(|(sku, a, b)| timed::Line {
        sku,
        cents: a.into(),
        quantity: b.into(),
    });
    let order =
        timed::Order { lines: lines.collect(), coupon: timed::Coupon::PercentOff(7.into()) };
    let lines = Vec::from_iter((0..20).map(line).map(|(_sku, a, b)| Line {
        _sku,
        cents: a.into(),
        quantity: b.into(),
    }));
    let plain = |_| {
        let [total, ..] = black_box(invoice(black_box(&lines), &seven));
        total
    };
    ratios.push(compare(
        "invoice, 20 lines",
        200,
        |_| timed::invoice(black_box(&order)).total,
        plain,
    ));

    let rat = |text: &str| text.parse::<Rat>().unwrap();
    let table =
        [("12570", "0"), ("50270", "0.2"), ("125140", "0.4")].map(|(a, b)| (rat(a), rat(b)));
    let bands = table.iter().cloned().rfold(timed::Bands::Top(rat("0.45")), |higher, (a, b)| {
        timed::Bands::Band(a, b, higher.into())
    });
    let (table, top) = (table.map(|(a, b)| (a.into(), b.into())), rat("0.45").into());
    ratios.push(compare(
        "tax, 4 bands",
        50,
        |n| timed::tax(&bands, 0, n * 3001),
        |n| tax(&table, &top, &BigInt::from(n * 3001).into()),
    ));

    let id = |n: u32| n.wrapping_mul(2_654_435_761) >> 8;
    let ours =
        (0..10_000).fold(timed::Accounts::NoAccounts, |all, n| timed::deposit(&all, id(n), n));
    let plain = (0..10_000).fold(None, |all, n| deposit(&all, &id(n).into(), &n.into()));
    ratios.extend([200, 10_000].map(|calls| {
        let id = |n| id(n * 47 % 10_000);
        compare(
            &format!("deposit and balance, for {calls} of 10,000 accounts"),
            calls,
            |n| -> Int { timed::balance(&timed::deposit(&ours, id(n), 7), id(n)) },
            |n| balance(&deposit(&plain, &id(n).into(), &seven), &id(n).into()),
        )
    }));
    assert!(ratios.iter().all(|ratio| *ratio <= TARGET), "a ratio is above {TARGET}");
}
