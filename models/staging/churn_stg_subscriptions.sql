{{ churn_stage('subscriptions') }}
