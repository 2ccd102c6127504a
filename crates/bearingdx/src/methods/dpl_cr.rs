use bearingdx_core::{Chain, Compose, Control, Encoder, Fit, TrainingSet};
use dpl_cr::{Collaborative, Components, DplParams, FusedParams, Haar, Pca, PcaParams};
use serde::{Deserialize, Serialize};

use super::Preset;
use crate::{Bands, BandsParams, Length, OnSamples, Result, Scale, Window, Windowing};

/// A front end, PCA, and collaborative classification on learned dictionary pairs (Ma, Lu, Zhang,
/// Bao and Peng 2019, reconstructed from their prose).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DplCr {
    /// How windows are cut.
    pub windows: Windowing,
    /// What turns a window into features.
    pub front: Front,
    /// What reduces them.
    pub pca: PcaParams,
    /// The dictionary pairs and the rule.
    pub rule: FusedParams,
}

/// The front end of [`DplCr`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Front {
    /// Signed Haar coefficients, which depend on where a window starts.
    Haar(Haar),
    /// Band powers, which do not.
    Bands(BandsParams),
}

/// A fitted [`Front`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrontModel {
    /// Haar coefficients.
    Haar(Haar),
    /// Band powers.
    Bands(Bands),
}

/// What [`DplCr`] learns.
pub type DplCrModel = OnSamples<Chain<Chain<FrontModel, Pca>, Collaborative>>;

impl Default for DplCr {
    /// Bands a few bins wide, so that a small change of speed leaves a line in its band.
    fn default() -> Self {
        Self {
            windows: Windowing {
                length: Length::Seconds(0.171),
                turns: 0.0,
                train: 150,
                test: 150,
            },
            front: Front::Bands(BandsParams {
                bands: 128,
                scale: Scale::Root,
                taper: signals::Taper::Hann,
            }),
            pca: PcaParams { components: Components::Count(128), centre: false },
            rule: FusedParams {
                pairs: DplParams { atoms: 20, ..Default::default() },
                sparsity: 10,
            },
        }
    }
}

impl DplCr {
    /// The paper's settings, as far as they survive.
    pub fn paper() -> Self {
        Self {
            windows: Windowing { length: Length::Samples(2000), turns: 0.0, train: 100, test: 100 },
            front: Front::Haar(Haar::default()),
            pca: PcaParams { components: Components::Count(300), centre: false },
            rule: FusedParams::default(),
        }
    }

    pub(super) fn preset(preset: Preset) -> Result<Self> {
        Ok(if preset == Preset::Paper { Self::paper() } else { Self::default() })
    }

    pub(super) fn fit(
        &self,
        data: &TrainingSet<'_, Window>,
        seed: u64,
        control: &Control,
    ) -> bearingdx_core::Result<DplCrModel> {
        let mut rule = self.rule.clone();
        rule.pairs.seed = rule.pairs.seed.wrapping_add(seed);
        OnSamples(self.front.then(self.pca).then(rule)).fit_with(data, control)
    }
}

impl Fit for Front {
    type Model = FrontModel;

    fn fit_with(
        &self,
        data: &TrainingSet<'_>,
        control: &Control,
    ) -> bearingdx_core::Result<FrontModel> {
        match self {
            Self::Haar(haar) => Ok(FrontModel::Haar(*haar)),
            Self::Bands(bands) => bands.fit_with(data, control).map(FrontModel::Bands),
        }
    }
}

impl Encoder for FrontModel {
    type Item = f64;
    type Scratch = <Bands as Encoder>::Scratch;

    fn encode_into(
        &self,
        input: &[f64],
        scratch: &mut Self::Scratch,
        code: &mut Vec<f64>,
    ) -> bearingdx_core::Result<()> {
        match self {
            Self::Haar(haar) => haar.encode_into(input, &mut scratch.1, code),
            Self::Bands(bands) => bands.encode_into(input, scratch, code),
        }
    }
}
