
<style>
.diagram { --box: #f3f5f8; --edge: #566273; --word: #1c2430; --route: #0b5cad; --back: #fff; background: var(--back); }
@media (prefers-color-scheme: dark) {
  .diagram { --box: #1e242d; --edge: #8b97a8; --word: #e5e9ef; --route: #7db8ff; --back: #14181e; }
}
.state rect { fill: var(--box); stroke: var(--edge); }
.state text { fill: var(--word); font: 13px ui-monospace, monospace; text-anchor: middle; }
.move { fill: none; stroke: var(--edge); marker-end: url(#tip); }
.move.taken, .taken rect { stroke: var(--route); stroke-width: 3; }
.current rect { fill: var(--route); }
.current text { fill: var(--back); font-weight: bold; }
</style>
<marker id="tip" viewBox="0 0 8 8" refX="6" refY="4" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z" style="fill: var(--edge)"></path></marker>
