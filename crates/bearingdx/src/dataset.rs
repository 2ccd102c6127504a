use std::collections::BTreeSet;
use std::path::Path;

use bearingdx_core::Control;
use bearingdx_recordings::Manifest;
use rayon::prelude::*;

use crate::cutting::Span;
use crate::error::require;
use crate::methods::Method;
use crate::{Recording, Result};

/// Samples that [`Dataset::excerpts`] keeps of all recordings together (256 MB).
const EXCERPT_SAMPLES: usize = 1 << 25;
/// Labelled recordings at one sample rate.
///
/// Recordings at different rates are resampled to the lowest, since otherwise the rate alone could
/// give a class away.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    recordings: Vec<Recording>,
    checksums: Vec<String>,
    classes: Vec<String>,
    notes: Vec<String>,
    /// Where a separate test set begins.
    pub(crate) test_from: Option<usize>,
}

impl Dataset {
    /// Takes one or more recordings.
    pub fn new(recordings: Vec<Recording>) -> Result<Self> {
        Self::assemble(
            recordings.par_iter().map(Recording::checksum).collect(),
            recordings,
            Vec::new(),
        )
    }

    /// Reads every recording of a manifest, or of a folder with one subfolder a class.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&Manifest::open(path)?, &Control::default())
    }

    /// Reads every recording of a manifest, whole.
    pub fn read(manifest: &Manifest, control: &Control) -> Result<Self> {
        Self::load(manifest, usize::MAX, control)
    }

    /// Reads a manifest for training. Of long recordings it keeps evenly spread excerpts, 2^25
    /// samples in all but at least two seconds of each, which is more than training draws on.
    pub fn excerpts(manifest: &Manifest, control: &Control) -> Result<Self> {
        Self::load(manifest, EXCERPT_SAMPLES / manifest.entries.len().max(1), control)
    }

    fn load(manifest: &Manifest, budget: usize, control: &Control) -> Result<Self> {
        let stage = control.stage("reading", manifest.entries.len());
        let load = |entry| {
            let (recording, warnings) = Recording::load(entry)?;
            stage.step()?;
            Ok((recording.into_excerpts(budget)?, warnings))
        };
        // Gathering first makes the error that of the first bad row, whichever thread met it.
        let loaded: Vec<Result<_>> = manifest.entries.par_iter().map(load).collect();
        let (recordings, warnings): (Vec<_>, Vec<_>) = loaded.into_iter().collect::<Result<_>>()?;
        let mut dataset = Self::new(recordings.into_iter().flatten().collect())?;
        dataset.notes.extend(warnings.concat());
        Ok(dataset)
    }

    /// Joins a separate test set to this one, on the classes that both have.
    pub fn with_test(self, test: Self) -> Result<Self> {
        let (shared, dropped): (Vec<_>, BTreeSet<_>) = {
            let shared: Vec<_> =
                self.classes.iter().filter(|class| test.classes.contains(class)).cloned().collect();
            let dropped = self
                .classes
                .iter()
                .chain(&test.classes)
                .filter(|c| !shared.contains(c))
                .cloned()
                .collect();
            (shared, dropped)
        };
        require(shared.len() >= 2, || {
            format!("the two sets share the classes {shared:?}, and two are needed")
        })?;
        let kept = |recording: &Recording| shared.contains(&recording.label);
        let test_from = Some(self.recordings.iter().filter(|recording| kept(recording)).count());
        let mut notes = [self.notes, test.notes].concat();
        if !dropped.is_empty() {
            notes.push(format!("left out the classes that only one set has: {dropped:?}"));
        }
        let all = self
            .recordings
            .into_iter()
            .chain(test.recordings)
            .zip([self.checksums, test.checksums].concat());
        let (recordings, checksums) = all.filter(|(recording, _)| kept(recording)).unzip();
        Ok(Self { test_from, ..Self::assemble(checksums, recordings, notes)? })
    }

    fn assemble(
        checksums: Vec<String>,
        mut recordings: Vec<Recording>,
        mut notes: Vec<String>,
    ) -> Result<Self> {
        require(!recordings.is_empty(), || "there are no recordings".into())?;
        let rates = || recordings.iter().map(|recording| recording.signal.rate());
        let rate = rates().fold(f64::INFINITY, f64::min);
        let (faster, fastest) =
            (rates().filter(|&other| other > rate).count(), rates().fold(0.0, f64::max));
        if faster > 0 {
            let total = recordings.len();
            notes.push(format!("resampled {faster} of {total} recordings from up to {fastest} Hz to the lowest rate, {rate} Hz"));
        }
        recordings.par_iter_mut().filter(|recording| recording.signal.rate() > rate).try_for_each(
            |recording| recording.signal.resample(rate).map(|signal| recording.signal = signal),
        )?;
        let classes: BTreeSet<_> =
            recordings.iter().map(|recording| recording.label.clone()).collect();
        Ok(Self {
            recordings,
            checksums,
            classes: classes.into_iter().collect(),
            notes,
            test_from: None,
        })
    }

    /// The recordings.
    pub fn recordings(&self) -> &[Recording] {
        &self.recordings
    }

    /// The labels in sorted order. A class's number is its place here.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The rate of every recording, in Hz.
    pub fn rate(&self) -> f64 {
        self.recordings[0].signal.rate()
    }

    /// What a user should know: what was resampled, clipped or left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The same, and what this method cannot use because a recording lacks its speed or bearing.
    pub fn notes_for(&self, method: &impl Method) -> Vec<String> {
        let spans: Vec<_> =
            (0..self.recordings.len()).map(|index| Span::whole(self, index)).collect();
        let window = method.windowing().fit(self, spans.iter()).unwrap_or(usize::MAX);
        let shows =
            |one: &&Recording| one.shaft.is_some_and(|shaft| shaft.shows_in(window, self.rate()));
        let lacking = self.recordings.iter().find(|one| !shows(one));
        let lacking = lacking.filter(|_| method.uses_shaft() && self.classes.len() > 1).map(|one| {
            let cause = match one.shaft {
                None => "lacks an rpm or a bearing".into(),
                Some(shaft) if !shaft.shows_in(usize::MAX, self.rate()) => format!("turns at {} rpm, too fast for the sample rate", shaft.rpm),
                Some(shaft) => format!("turns at {} rpm, too slowly for a window of {window} samples (check that it is in turns a minute, or record for longer and set windows.length)", shaft.rpm),
            };
            format!("{} {cause}; so {} judges by the spectrum alone, which does not carry over to other bearings", one.file, method.name())
        });
        self.notes.iter().cloned().chain(lacking).collect()
    }

    /// The SHA-256 of each recording's samples as they were read, as little-endian `f64`.
    pub fn checksums(&self) -> &[String] {
        &self.checksums
    }

    pub(crate) fn class_of(&self, recording: usize) -> usize {
        self.classes.partition_point(|class| *class < self.recordings[recording].label)
    }
}
