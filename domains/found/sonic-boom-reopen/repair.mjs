const file = "sonic-boom/index.js";

export default [{ file, find: "if (this._reopening) {", replace: "if (this._reopening && !this._ending) {" }];
