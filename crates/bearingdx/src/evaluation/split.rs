use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::cutting::Span;
use crate::{Dataset, Error, Recording, Result};

/// What is kept from training, to be tested on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Split {
    /// One bearing of each class, in turn.
    Specimen,
    /// One condition, in turn.
    Condition,
    /// All conditions but one, in turn.
    SingleCondition,
    /// The second half of each recording.
    Time,
    /// Windows at random, as in the papers. It leaks.
    Random,
    /// The separate set of [`Dataset::with_test`].
    Test,
}

/// The stretches of recordings on each side of one fold.
pub(super) struct Sides {
    pub(super) name: String,
    pub(super) train: Vec<Span>,
    pub(super) test: Vec<Span>,
}

impl Split {
    /// The splits that one set of recordings can have.
    pub const ALL: [Self; 5] =
        [Self::Specimen, Self::Condition, Self::SingleCondition, Self::Time, Self::Random];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Specimen => "specimen",
            Self::Condition => "condition",
            Self::SingleCondition => "single-condition",
            Self::Time => "time",
            Self::Random => "random",
            Self::Test => "test",
        }
    }

    /// What a result under this split cannot show.
    fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Condition | Self::SingleCondition => Some(
                "a split by condition may test the bearings that it trained on, so it cannot show how a new bearing fares",
            ),
            Self::Time => Some(
                "the time split tests the recordings that it trained on, so it cannot show how another load or a new bearing fares",
            ),
            Self::Random => Some(
                "the random split leaks: test windows overlap or adjoin training windows, so it cannot show how even a later recording fares",
            ),
            Self::Specimen | Self::Test => None,
        }
    }

    /// The split that was asked for or else the strictest that the recordings allow, with what a
    /// user should know: why that split, and its caveat.
    pub fn choose(asked: Option<Self>, dataset: &Dataset) -> (Self, Vec<String>) {
        let mut notes = Vec::new();
        let split = asked.unwrap_or_else(|| {
            let (split, why) = Self::strictest(dataset);
            notes.push(why);
            split
        });
        notes.extend(split.caveat().map(String::from));
        (split, notes)
    }

    fn strictest(dataset: &Dataset) -> (Self, String) {
        if dataset.test_from.is_some() {
            return (Self::Test, "tested on the separate set".into());
        }
        let mut refusals = String::new();
        let allowed = |split: &Self| {
            split.sides(dataset).map_err(|error| refusals += &format!("; {error}")).is_ok()
        };
        let split =
            [Self::Specimen, Self::Condition].into_iter().find(allowed).unwrap_or(Self::Time);
        (split, format!("split by {split}, the strictest that the recordings allow{refusals}"))
    }

    pub(super) fn sides(self, dataset: &Dataset) -> Result<Vec<Sides>> {
        self.folds(dataset).map_err(|reason| Error::Split { split: self, reason })
    }

    fn folds(self, dataset: &Dataset) -> Result<Vec<Sides>, String> {
        let recordings = dataset.recordings();
        let all = || (0..recordings.len()).map(|index| Span::whole(dataset, index));
        let holding_out = |name: String, tested: &dyn Fn(usize) -> bool| {
            let (test, train) = all().partition(|span| tested(span.recording));
            Sides { name, train, test }
        };
        let column =
            |name: &str, field: fn(&Recording) -> Option<&str>| -> Result<Vec<&str>, String> {
                recordings
                    .iter()
                    .map(|r| field(r).ok_or_else(|| format!("{} has no {name}", r.file)))
                    .collect()
            };
        if dataset.classes().len() < 2 {
            return Err(format!(
                "there is one class, {:?}, and an evaluation needs two",
                dataset.classes()[0]
            ));
        }
        let checked = |sides: Sides| sides.check(dataset).map(|()| sides);
        match (self, dataset.test_from) {
            (Self::Test, Some(first)) => {
                Ok(vec![checked(holding_out("test set".into(), &|index| index >= first))?])
            }
            (Self::Test, None) => Err("there is no separate test set".into()),
            (_, Some(_)) => Err("the separate test set takes the place of a split".into()),
            (Self::Random, _) => Ok(vec![Sides {
                name: "random".into(),
                train: all().collect(),
                test: all().collect(),
            }]),
            (Self::Time, _) => {
                let halves = |Span { recording, samples }| {
                    (
                        Span { recording, samples: 0..samples.end / 2 },
                        Span { recording, samples: samples.end / 2..samples.end },
                    )
                };
                let (train, test) = all().map(halves).unzip();
                Ok(vec![Sides { name: "second halves".into(), train, test }])
            }
            (Self::Condition | Self::SingleCondition, _) => {
                let conditions = column("condition", |recording| recording.condition.as_deref())?;
                let fold = |&chosen: &&str| match self {
                    Self::Condition => holding_out(format!("test on {chosen}"), &|index| {
                        conditions[index] == chosen
                    }),
                    _ => holding_out(format!("train on {chosen}"), &|index| {
                        conditions[index] != chosen
                    }),
                };
                BTreeSet::from_iter(&conditions).into_iter().map(fold).map(checked).collect()
            }
            (Self::Specimen, _) => {
                let specimens = column("specimen", |recording| recording.specimen.as_deref())?;
                let mut by_class = vec![BTreeSet::new(); dataset.classes().len()];
                specimens
                    .iter()
                    .enumerate()
                    .for_each(|(index, name)| _ = by_class[dataset.class_of(index)].insert(*name));
                if let Some(class) = by_class.iter().position(|names| names.len() < 2) {
                    return Err(format!(
                        "class {:?} has only one bearing",
                        dataset.classes()[class]
                    ));
                }
                let fold = |turn: usize| {
                    let held: BTreeSet<&str> = by_class
                        .iter()
                        .filter_map(|names| names.iter().nth(turn % names.len()).copied())
                        .collect();
                    let name =
                        format!("test on {}", Vec::from_iter(held.iter().copied()).join(", "));
                    holding_out(name, &|index| held.contains(specimens[index]))
                };
                (0..by_class.iter().map(BTreeSet::len).max().unwrap_or(0))
                    .map(fold)
                    .map(checked)
                    .collect()
            }
        }
    }
}

impl Sides {
    fn check(&self, dataset: &Dataset) -> Result<(), String> {
        for (side, spans) in [("train", &self.train), ("test", &self.test)] {
            let present: BTreeSet<_> =
                spans.iter().map(|span| dataset.class_of(span.recording)).collect();
            if let Some(class) = (0..dataset.classes().len()).find(|class| !present.contains(class))
            {
                return Err(format!(
                    "the fold {:?} would have no {:?} recording to {side} on",
                    self.name,
                    dataset.classes()[class]
                ));
            }
        }
        // A file that is listed twice, or copied under another name, would leak.
        let checksum = |span: &Span| &dataset.checksums()[span.recording];
        let trained: HashMap<_, _> =
            self.train.iter().map(|span| (checksum(span), span.recording)).collect();
        let twin = |span: &Span| Some((span.recording, *trained.get(checksum(span))?));
        match self.test.iter().find_map(twin) {
            Some((a, b)) => {
                let [a, b] = [a, b].map(|index| &dataset.recordings()[index].file);
                Err(format!(
                    "{a} would be tested and {b} trained on, and they hold the same samples"
                ))
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Split {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|split| split.name() == name);
        found.ok_or_else(|| {
            Error::Data(format!("no split {name:?}; choose from {:?}", Self::ALL.map(Self::name)))
        })
    }
}
