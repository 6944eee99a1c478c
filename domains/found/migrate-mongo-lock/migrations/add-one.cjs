exports.up = (db) => db.collection("counter").updateOne({}, { $inc: { n: 1 } });
