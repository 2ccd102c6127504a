use std::ops::Range;

/// A binary tree of maxima over the blocks' peaks: the root is the largest, and changing a run of
/// blocks costs its length plus the tree's height.
#[derive(Debug, Default)]
pub(super) struct Peaks {
    nodes: Vec<f32>,
}

impl Peaks {
    pub(super) fn reset(&mut self, blocks: usize) {
        self.nodes.clear();
        self.nodes.resize(2 * blocks.next_power_of_two(), 0.0);
    }

    /// The blocks' peaks. Call [`repair`](Self::repair) after changing any.
    pub(super) fn leaves(&mut self) -> &mut [f32] {
        let first = self.nodes.len() / 2;
        &mut self.nodes[first..]
    }

    pub(super) fn repair(&mut self, blocks: Range<usize>) {
        let leaves = self.nodes.len() / 2;
        let (mut first, mut last) = (leaves + blocks.start, leaves + blocks.end - 1);
        while first > 1 {
            (first, last) = (first / 2, last / 2);
            for node in first..=last {
                let (left, right) = (self.nodes[2 * node], self.nodes[2 * node + 1]);
                self.nodes[node] = if right > left { right } else { left };
            }
        }
    }

    /// The first block with the largest peak, and that peak.
    pub(super) fn top(&self) -> (usize, f32) {
        let (leaves, mut node) = (self.nodes.len() / 2, 1);
        while node < leaves {
            node = 2 * node + usize::from(self.nodes[2 * node + 1] > self.nodes[2 * node]);
        }
        (node - leaves, self.nodes[1])
    }
}
