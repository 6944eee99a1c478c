const { bootstrap, DefaultLogger, LogLevel } = require("@vendure/core");
const { populateInitialData } = require("@vendure/core/cli");

process.env.VENDURE_DISABLE_TELEMETRY = "true";
bootstrap(
  {
    apiOptions: { hostname: "127.0.0.1", port: Number(process.env.PORT) },
    authOptions: {
      tokenMethod: "bearer",
      requireVerification: false,
      superadminCredentials: { identifier: "admin", password: "made-up-password-1" },
    },
    dbConnectionOptions: { type: "postgres", url: process.env.DATABASE_URL, synchronize: true },
    paymentOptions: { paymentMethodHandlers: [] },
    logger: new DefaultLogger({ level: LogLevel.Warn }),
  },
  {
    async onBeforeAppListen(app) {
      await app.init();
      await populateInitialData(app, {
        defaultLanguage: "en",
        defaultZone: "Europe",
        countries: [{ name: "Austria", code: "AT", zone: "Europe" }],
        taxRates: [{ name: "Standard", percentage: 20 }],
        shippingMethods: [],
        paymentMethods: [],
        collections: [],
      });
    },
  },
);
